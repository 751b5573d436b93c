// Renders the card. Every string is inserted as a text node, so a note's content is never parsed as HTML.
import type { ChangeReport } from '../../../changes/report.ts';
import type { CardFile } from '../data.ts';
import { formatCount, formatHeadline } from './messages.ts';
import type { CardState, Phase, WriteResult } from './state.ts';

export interface Action {
  label: string;
  isBusy: boolean;
  run: () => void;
}

const PHASE_NAMES: Record<Phase, string> = {
  preview: 'Preview',
  outdated: 'Out of date',
  applied: 'Applied',
  undone: 'Undone',
  partlyUndone: 'Partly undone',
  unchanged: 'No change',
};
const MAX_VISIBLE_FILE_COUNT = 6;
const MAX_EXPANDED_FILE_COUNT = 3;
const MAX_VISIBLE_LINE_COUNT = 14;
const LINE_KINDS = new Map([
  ['+', 'added'],
  ['-', 'removed'],
  [' ', 'same'],
]);

/** The sections that the user has expanded or collapsed. It persists across renders. */
const expandedByKey = new Map<string, boolean>();

function createElement(tag: string, className: string, ...children: (Node | string | undefined)[]): HTMLElement {
  const newElement = document.createElement(tag);
  newElement.className = className;
  for (const child of children) if (child !== undefined) newElement.append(child);
  return newElement;
}

// These elements persist across renders, so that the button keeps the focus and a screen reader announces each notice.
const article = createElement('article', '');
const status = createElement('p', 'notice');
const button = createElement('button', 'action');
const card = createElement('main', '', article, createElement('footer', '', status, button));
status.setAttribute('role', 'status');
// Key repeat would also trigger the next action.
button.addEventListener('keydown', (event) => event.repeat && event.preventDefault());
document.body.append(card);

function focusElement(target: HTMLElement | undefined): void {
  target?.setAttribute('tabindex', '-1');
  target?.focus({ preventScroll: true });
}

/**
 * Returns the first `visibleCount` of `items` and a button that reveals the rest, or all of `items` if there are few.
 */
function collapseItems(key: string, items: HTMLElement[], visibleCount: number, noun: string): HTMLElement[] {
  if (items.length <= visibleCount + 2 || expandedByKey.get(key)) return items;
  const moreButton = createElement(
    'button',
    'more',
    `Show ${formatCount(items.length - visibleCount, `more ${noun}`)}`,
  );
  moreButton.addEventListener('click', () => {
    expandedByKey.set(key, true);
    moreButton.replaceWith(...items.slice(visibleCount));
    focusElement(items[visibleCount]);
  });
  return [...items.slice(0, visibleCount), moreButton];
}

function renderLine(line: string, marks: readonly [number, number][] = []): HTMLElement {
  const kind = LINE_KINDS.get(line.charAt(0));
  if (kind === undefined) {
    const start = /^@@ -\S+ \+(\d+)/.exec(line)?.[1];
    return start === undefined
      ? createElement('div', 'cut', line)
      : createElement('div', 'gap', `Line ${Number(start) || 1}`);
  }
  const text = line.slice(1);
  const textElement = createElement('span', 'text');
  let offset = 0;
  for (const [from, to] of marks) {
    textElement.append(text.slice(offset, from), createElement('mark', '', text.slice(from, to)));
    offset = to;
  }
  textElement.append(text.slice(offset));
  return createElement('div', `line ${kind}`, createElement('span', 'sign', line.charAt(0)), textElement);
}

function describeFileOperation({ kind, from, path, size }: CardFile, isDone: boolean): string | undefined {
  if (kind === 'created') return size ? `New, ${Math.ceil(size / 1000).toLocaleString('en')} kB` : 'New';
  if (kind === 'settings repaired') return `Obsidian's settings, ${isDone ? 'updated' : 'to be updated'}`;
  if (kind === 'folder removed') return isDone ? 'Folder removed' : 'Folder to be removed';
  if (from === undefined) return undefined;
  const moveText = isDone ? 'Moved' : 'To be moved';
  if (path.startsWith('.trash/')) return `${moveText} to the trash`;
  return `${moveText} from ${from.startsWith('.trash/') ? 'the trash' : from}`;
}

function renderFile(file: CardFile, isOpen: boolean, isDone: boolean): HTMLElement {
  const renderLineCount = (sign: string, kind: string, count?: number): HTMLElement | undefined =>
    count ? createElement('span', kind, `${sign}${count}`) : undefined;
  const operationText = describeFileOperation(file, isDone);
  const path = file.path.startsWith('.trash/') ? (file.from ?? file.path) : file.path;
  const title = createElement('bdi', '', file.kind.startsWith('folder') ? `${path}/` : path);
  const name = createElement('span', 'name', title, operationText && createElement('small', '', operationText));
  if (file.lines.length === 0) return createElement('div', 'file', createElement('div', 'row', name));
  const lines = file.lines.flatMap((line, index) =>
    line.startsWith('\\') ? [] : renderLine(line, file.marks?.[index]),
  );
  // The truncation notice is never collapsed.
  const truncationNotice = file.lines.at(-1)?.startsWith('…') ? lines.pop() : undefined;
  const counts = createElement(
    'span',
    'tally',
    renderLineCount('+', 'plus', file.added),
    renderLineCount('-', 'minus', file.removed),
  );
  const diffClassName = /\.(?:mdx?|markdown|org|txt)$/i.test(path) ? 'diff' : 'diff code';
  const diff = createElement(
    'div',
    diffClassName,
    ...collapseItems(`lines ${file.path}`, lines, MAX_VISIBLE_LINE_COUNT, 'line'),
    truncationNotice,
  );
  const details = createElement('details', 'file', createElement('summary', 'row', name, counts), diff);
  details.toggleAttribute('open', expandedByKey.get(`file ${file.path}`) ?? isOpen);
  details.addEventListener('toggle', () => expandedByKey.set(`file ${file.path}`, details.hasAttribute('open')));
  return details;
}

function renderWarnings(
  { warnings = [], brokenLinks, skipped = [] }: ChangeReport,
  isDone: boolean,
): HTMLElement | undefined {
  const items = warnings.map((warning) => createElement('li', '', warning));
  const prependList = (title: string, noun: string, rows: string[], total: number): void => {
    const elements = rows.map((row) => createElement('div', 'link', row));
    const omittedNotice =
      total > rows.length ? createElement('div', 'link', `and ${total - rows.length} more, not listed`) : undefined;
    items.unshift(
      createElement('li', '', title, ...collapseItems(`${noun} warnings`, elements, 3, noun), omittedNotice),
    );
  };
  if (brokenLinks) {
    const { total, items: links } = brokenLinks;
    const rows = links.map(({ path, line, target }) => `${target}, in ${path}, line ${line}`);
    prependList(
      isDone ? `${formatCount(total, 'broken link')}:` : `${formatCount(total, 'link')} will break:`,
      'link',
      rows,
      total,
    );
  }
  if (skipped.length > 0) prependList(isDone ? 'Not undone:' : 'Will not be undone:', 'file', skipped, skipped.length);
  return items.length === 0 ? undefined : createElement('ul', 'warnings', ...items);
}

function renderHeader(label: string, facts: (string | undefined)[], title: string): HTMLElement {
  const top = createElement('div', 'top', createElement('span', 'phase', label), facts.filter(Boolean).join(' · '));
  return createElement('header', '', top, createElement('h1', '', title));
}

function renderLayout(className: string, parts: (HTMLElement | undefined)[], notice: CardState['notice']): void {
  card.className = className;
  article.replaceChildren(...parts.filter((part) => part !== undefined));
  status.textContent = notice?.text ?? '';
  status.classList.toggle('error', notice?.isError === true);
}

export function renderAction(action: Action | undefined): void {
  if (action === undefined && document.activeElement === button) focusElement(status);
  button.toggleAttribute('hidden', action === undefined);
  button.textContent = action?.label ?? '';
  // The `disabled` attribute would make the button lose the focus.
  button.setAttribute('aria-disabled', String(action?.isBusy));
  button.onclick = action?.isBusy === false ? action.run : null;
}

export function renderCard({ data, summary, isPreview, report, phase, notice }: CardState): void {
  const { files = [], filesOmitted = 0, vaultName } = data ?? {};
  const isDone = phase !== 'preview' && phase !== 'outdated' && !(phase === 'unchanged' && isPreview);
  const count = files.filter(({ kind }) => !kind.startsWith('folder')).length + filesOmitted;
  const facts = [count > 0 ? formatCount(count, 'file') : undefined, vaultName && `Vault: ${vaultName}`];
  const tense = isDone ? 'past' : phase === 'preview' ? 'future' : 'conditional';
  const unchangedTitle = isDone ? 'Nothing changed' : 'Nothing will change';
  const headline = summary === undefined ? 'A change to your notes' : formatHeadline(summary, tense);
  const firstDiffFile = files.find(({ lines }) => lines.length > 0);
  const elements = files.map((file) =>
    renderFile(file, count <= MAX_EXPANDED_FILE_COUNT || file === firstDiffFile, isDone),
  );
  const truncatedFileCount = files.filter(({ lines }) => lines.at(-1)?.startsWith('…')).length;
  const parts = [
    renderHeader(PHASE_NAMES[phase], facts, phase === 'unchanged' ? unchangedTitle : headline),
    renderWarnings(report, isDone),
    createElement('section', 'files', ...collapseItems('files', elements, MAX_VISIBLE_FILE_COUNT, 'file')),
    truncatedFileCount > 0
      ? createElement(
          'p',
          'notice',
          `Some changes in ${formatCount(truncatedFileCount, 'file')} did not fit on this card.`,
        )
      : undefined,
    filesOmitted > 0
      ? createElement('p', 'notice', `${formatCount(filesOmitted, 'more file')} could not be listed.`)
      : undefined,
    data === undefined && phase !== 'unchanged'
      ? createElement('p', 'notice', 'This client did not pass the diff on to the card.')
      : undefined,
  ];
  renderLayout(phase, parts, notice);
}

export function renderUpload(
  writeResult: WriteResult,
  report: ChangeReport,
  openUploadLink: (() => void) | undefined,
): void {
  const expiryText = new Date(writeResult.expires ?? 0).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  const header = renderHeader('Upload link', [], `Save a file as ${writeResult.path}`);
  const text = `The link works once, until ${expiryText}.`;
  renderLayout(
    'preview',
    [header, renderWarnings(report, false), createElement('p', 'notice', writeResult.uploadUrl)],
    { text },
  );
  renderAction(openUploadLink && { label: 'Choose the file', isBusy: false, run: openUploadLink });
}

export function renderFailure(reasons: string[]): void {
  const header = renderHeader('Failed', [], 'The change could not be made.');
  renderLayout('failed', [header, ...reasons.map((reason) => createElement('p', '', reason))], undefined);
}

export function renderMessage(text: string): void {
  renderLayout('', [createElement('p', 'notice', text)], undefined);
  renderAction(undefined);
}
