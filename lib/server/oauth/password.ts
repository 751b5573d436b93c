import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SerialQueue } from '../../vault/serial-queue.ts';
import { hashSecret, matchesHash } from '../http/secrets.ts';
import { SIGN_IN_LIMITS } from './limits.ts';
import type { StoreData } from './store-format.ts';

/** Lowercase only, for phone keyboards, and without the ambiguous i, l and o. 24 letters give 108 bits of entropy. */
const LETTERS = 'abcdefghjkmnpqrstuvwxyz';
const GROUP_COUNT = 6;
const GROUP_LENGTH = 4;
const FAILURE_DELAY_MS = 1000;

/** Removes dashes, which are only for readability, and the capitals and spaces that a phone's keyboard may add. */
function normalizePassword(input: string): string {
  return input.toLowerCase().replace(/[\s\p{Pd}]/gu, '');
}

/** Generates a password, stores its hash in `data`, removes all connections, and returns the password. */
export function renewPassword(data: StoreData): string {
  const generateGroup = (): string =>
    Array.from({ length: GROUP_LENGTH }, () => LETTERS[randomInt(LETTERS.length)]).join('');
  const password = Array.from({ length: GROUP_COUNT }, generateGroup).join('-');
  data.passwordHash = hashSecret(normalizePassword(password));
  data.connections = [];
  return password;
}

export function matchesPassword(input: string, passwordHash: string | undefined): boolean {
  return passwordHash !== undefined && matchesHash(normalizePassword(input), passwordHash);
}

/**
 * Serializes all password attempts. A failure blocks the queue for `FAILURE_DELAY_MS`, so parallel guessing is no
 * faster.
 */
export class PasswordThrottle {
  readonly #queue = new SerialQueue();
  #pendingCount = 0;

  async checkAttempt(isCorrect: () => boolean): Promise<'right' | 'wrong' | 'busy'> {
    if (this.#pendingCount >= SIGN_IN_LIMITS.waitingPasswords) return 'busy';
    this.#pendingCount++;
    try {
      return await this.#queue.run(async () => (isCorrect() ? 'right' : sleep(FAILURE_DELAY_MS, 'wrong' as const)));
    } finally {
      this.#pendingCount--;
    }
  }
}
