const MINUTE_SECONDS = 60;
const DAY_SECONDS = 24 * 60 * MINUTE_SECONDS;

export const LIFETIME_SECONDS = {
  accessToken: DAY_SECONDS,
  refreshToken: 90 * DAY_SECONDS,
  /** The grace period in which a used refresh token may be used again. */
  reuse: 2 * MINUTE_SECONDS,
  code: MINUTE_SECONDS,
  consentPage: 15 * MINUTE_SECONDS,
} as const;

export const SIGN_IN_LIMITS = {
  openPages: 2000,
  authorizationCharacters: 6000,
  formBytes: 4096,
  waitingPasswords: 10,
  unapprovedInMemory: 1000,
  unapprovedInStore: 50,
  clientNameCharacters: 80,
  redirects: 10,
  addressCharacters: 500,
  documentBytes: 16_384,
  /** Per connection. */
  tokens: { access: 100, refresh: 500 },
} as const;

export function getUnixSeconds(): number {
  return Math.floor(Date.now() / 1000);
}

/**
 * A map that evicts its oldest entry when it exceeds `capacity`. Used wherever unauthenticated clients can add entries.
 */
export class BoundedMap<Value> extends Map<string, Value> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    super.set(key, value);
    const [oldestKey] = this.keys();
    if (oldestKey !== undefined && this.size > this.#capacity) this.delete(oldestKey);
    return this;
  }
}
