// Recognizes text files that hold keys or credentials. They are neither read nor searched.
import { getExtension, getFileTitle } from '../core/paths.ts';

/** Completes a sentence that starts with a file's name. */
export const CREDENTIALS_REASON = 'may hold a key or credentials, so no tool reads it; its owner can open it directly';

const CREDENTIAL_TERMS =
  'credentials?|creds|passwords|passwd|(?:api|access|private|secret|ssh) ?keys?|(?:recovery|backup) ?codes|client ?secrets?';
/** These are also ordinary words, as in `The Secret Garden.txt`. */
const AMBIGUOUS_TERMS = 'secrets?|password|token|service ?account|adminsdk|kubeconfig|auth';
const SETTINGS_EXTENSION = /^\.(?:json|ya?ml|toml|xml)$/i;
const SETTINGS_NAME = new RegExp(`\\b(?:${CREDENTIAL_TERMS}|${AMBIGUOUS_TERMS})\\b`);
const OTHER_NAME = new RegExp(`\\b(?:${CREDENTIAL_TERMS})$|^(?:secrets?|password)$`);
const TOKEN_FILE_NAME = /\btoken\.txt$/i;
/** PEM and OpenPGP, PuTTY, and age. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1[A-Z0-9]{20}/;

/** True for a name such as `credentials.json`, `secrets.prod.yaml` or `Chrome Passwords (2).csv`. */
export function hasCredentialsName(path: string): boolean {
  const words = getFileTitle(path)
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .replace(/\P{L}+/gu, ' ')
    .trim()
    .toLowerCase();
  return (
    (SETTINGS_EXTENSION.test(getExtension(path)) ? SETTINGS_NAME : OTHER_NAME).test(words) || TOKEN_FILE_NAME.test(path)
  );
}

export function containsPrivateKey(text: string): boolean {
  return PRIVATE_KEY.test(text);
}
