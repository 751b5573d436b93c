// The upload form, and the pages that show an upload's result.
import { basename } from 'node:path';
import type { Caller } from '../../commands/command.ts';
import { formatByteLimit, LIMITS } from '../../core/limits.ts';
import { ATTACHMENT_TYPES_DESCRIPTION } from '../../formats/attachment-types.ts';
import { markup, buildNoticePage, type Markup, type HtmlPage } from './page.ts';
import type { SavedUpload, UploadState } from './upload-state.ts';

export const UPLOAD_LIFETIME_MINUTES = 15;

/** The state behind an upload URL. `vault` is the vault's directory. */
export interface UploadSession {
  vault: string;
  path: string;
  embeddedIn: string | undefined;
  caller: Caller;
  expires: number;
  /** Set once the URL has been used. `uploadRevision` is that of the received bytes, before any conversion. */
  saved?: SavedUpload & { uploadRevision: string };
}

/** For each status: the page's title, the label of the path, and a sentence for the page and for other clients. */
const TEXT_BY_STATUS: Record<UploadState['status'], { title: string; label: string; sentence: string }> = {
  saved: { title: 'This link has saved its file', label: 'Saved as', sentence: 'The file is saved.' },
  moved: {
    title: 'This link has saved its file',
    label: 'Moved to',
    sentence: 'The file was saved, and has been moved since.',
  },
  changed: {
    title: 'The file has been changed',
    label: 'Now at',
    sentence: 'The file was saved, and has been edited or replaced since.',
  },
  undone: {
    title: 'This upload was undone',
    label: 'Was at',
    sentence: 'The file was saved, and an undo has removed it.',
  },
  trashed: {
    title: 'The file is in the trash',
    label: 'Was at',
    sentence: 'The file was saved, and has been moved to the trash since.',
  },
  missing: {
    title: 'The file is no longer there',
    label: 'Was at',
    sentence: 'The file was saved, and has been moved or deleted since.',
  },
};
const EMBED_MESSAGES = {
  shown: undefined,
  removed: 'The embed has been removed, or is inside code or a comment.',
  noteMissing: 'That note has been moved or deleted.',
};

function buildRow(label: string, value: string, remark?: string): Markup {
  return markup`<dt>${label}</dt><dd><bdi>${value}</bdi>${remark && markup`<small>${remark}</small>`}</dd>`;
}

function buildStateList({ vault, saved }: UploadSession, { status, path, embed }: UploadState): Markup {
  const conversionRemark =
    saved?.convertedFrom && `Converted from .${saved.convertedFrom}, which Obsidian cannot show.`;
  return markup`<dl>
${buildRow(TEXT_BY_STATUS[status].label, path, conversionRemark)}
${embed && buildRow(embed.status === 'shown' ? 'Shown in' : 'Not shown in', embed.notePath, EMBED_MESSAGES[embed.status])}
${buildRow('Vault', basename(vault))}
</dl>`;
}

export function buildUploadPage(session: UploadSession, errorMessage?: string): HtmlPage {
  const minutes = Math.ceil((session.expires - Date.now()) / 60_000);
  const body = markup`<h1>Save a file to your notes</h1>
<p class="quiet">This link works once, for ${minutes <= 1 ? 'one more minute' : `${minutes} more minutes`}.</p>
<dl>
${buildRow('Save as', session.path, 'The ending will fit your file.')}
${session.embeddedIn && buildRow('Show in', session.embeddedIn)}
${buildRow('Vault', basename(session.vault))}
</dl>
<form method="post" enctype="multipart/form-data">
<label class="label" for="file">Your file</label>
<input id="file" name="file" type="file" required aria-describedby="${errorMessage ? 'problem hint' : 'hint'}">
${errorMessage && markup`<p id="problem" role="alert">Not saved. ${errorMessage}</p>`}
<p id="hint" class="quiet">Up to ${formatByteLimit(LIMITS.attachmentBytes)}: ${ATTACHMENT_TYPES_DESCRIPTION}. A large file takes a while, so keep this page open.</p>
<div class="actions"><button class="button main">Save</button></div>
</form>`;
  return { title: errorMessage ? 'Not saved' : 'Save a file', body, formTargets: "'self'" };
}

export function buildSavedPage(session: UploadSession, state: UploadState): HtmlPage {
  const text = markup`${buildStateList(session, state)}
<p>You can close this page, and go back to your assistant.</p>`;
  return buildNoticePage('done', 'Your file was saved', text);
}

export function describeUploadState({ status, embed }: UploadState): string {
  return [TEXT_BY_STATUS[status].sentence, embed && EMBED_MESSAGES[embed.status]].filter(Boolean).join(' ');
}

/** Builds the page of a used URL that is opened again, or that receives its file again. */
export function buildStatePage(session: UploadSession, state: UploadState): HtmlPage {
  const { status, embed } = state;
  const { title, sentence } = TEXT_BY_STATUS[status];
  const isUnchanged = status === 'saved' || status === 'moved';
  const isIntact = isUnchanged && (embed === undefined || embed.status === 'shown');
  const nextStep = isIntact
    ? 'You can close this page, and go back to your assistant.'
    : 'If you did not intend this, tell your assistant. Saving a file again takes a new link.';
  const text = markup`${status !== 'saved' && markup`<p>${sentence}</p>`}
${buildStateList(session, state)}
<p>${nextStep}</p>`;
  return buildNoticePage(
    isIntact ? 'done' : 'stopped',
    isUnchanged && !isIntact ? 'Saved, but not shown in the note' : title,
    text,
  );
}

export const USED_UPLOAD_PAGE = buildNoticePage(
  'stopped',
  'Not saved',
  markup`<p>This link works once, and was used for an earlier upload. The file that you just sent was not saved.</p>
<p>Ask your assistant for a new link, and send the file there.</p>`,
);

export const UNKNOWN_STATE_PAGE = buildNoticePage(
  'late',
  'This link has been used',
  markup`<p>It saved its file, but the server cannot check where that is now. Reload this page, or ask your assistant.</p>`,
);

export const EXPIRED_UPLOAD_PAGE = buildNoticePage(
  'late',
  'This link has expired',
  markup`<p>It saves no more files. Ask your assistant for a new one.</p>
<p class="quiet detail">A link lasts ${String(UPLOAD_LIFETIME_MINUTES)} minutes, or until its app is signed out or the server restarts.</p>`,
);
