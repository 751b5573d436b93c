// Detects a variable that was meant as a setting. Ignoring it would leave the vault less restricted than intended.
import { isOneEditApart } from '../core/suggestions.ts';

/** Variables of other programs that the comparisons below would report. */
const FOREIGN_NAME = /^VAULT_(?:ROLES|LOCAL|\w+_(?:TOKEN|ROLE|POLICY))$/;

/** Variants of the settings that restrict access, such as `VAULT_HIDDEN_FOLDERS`, by the compact name's prefix. */
const RESTRICTION_PATTERNS: Record<string, RegExp> = {
  VAULT_HIDE: /^VAULT(?:WRIGHT)?HID(?:E|DEN)/,
  VAULT_WRITABLE: /^VAULT(?:WRIGHT)?WRITE?(?:ABLE|$)/,
  VAULT_READ_ONLY: /^VAULT(?:WRIGHT)?READONLY/,
};

/** Returns `name` in upper case, without separators. */
function toCompactName(name: string): string {
  return name.toUpperCase().replace(/[^A-Z\d]/g, '');
}

/** Like `toCompactName`, but also strips each word's inflection, so that `ALLOW_HOST` equals `ALLOWED_HOSTS`. */
function toStemmedName(name: string): string {
  return toCompactName(name.replace(/(?:ING|ED|ES|S|E)(?=_|$)/gi, ''));
}

/** Returns a function that gives the member of `settingNames` that an unknown name is close to, if there is one. */
export function createSettingMatcher(settingNames: readonly string[]): (unknownName: string) => string | undefined {
  const settings = settingNames.map((name) => ({ name, compact: toCompactName(name), stem: toStemmedName(name) }));
  return (unknownName) => {
    if (FOREIGN_NAME.test(unknownName)) return undefined;
    const compact = toCompactName(unknownName);
    const stem = toStemmedName(unknownName);
    const match =
      settings.find((setting) => setting.compact === compact || setting.stem === stem) ??
      settings.find((setting) => isOneEditApart(setting.compact, compact)) ??
      settings.find((setting) => RESTRICTION_PATTERNS[setting.name]?.test(compact));
    return match?.name;
  };
}
