// `URL` and `URLSearchParams` for templates. The guest's classes hold only text, and Node's do all the parsing.
import type { SandboxRequest } from './sandbox.ts';

type UrlFields = Record<string, string>;

const WRITABLE_URL_FIELDS = 'href protocol username password host hostname port pathname search hash'.split(' ');
const SEARCH_PARAMS_METHODS = ['append', 'delete', 'get', 'getAll', 'has', 'set', 'sort'] as const;

/** Returns the fields of the URL `input` after `field` is set to `value`, or undefined if it is invalid. */
export function serveUrl(input: string, base?: string, field: string = '', value: string = ''): UrlFields | undefined {
  if (!URL.canParse(input, base) || (field === 'href' && !URL.canParse(value))) return undefined;
  const url = new URL(input, base);
  if (WRITABLE_URL_FIELDS.includes(field)) Reflect.set(url, field, value);
  return Object.fromEntries([...WRITABLE_URL_FIELDS, 'origin'].map((name) => [name, String(Reflect.get(url, name))]));
}

/** Calls `method` on the parameters of `query`, and returns its result with their new state. */
export function serveSearchParams(query: string, method?: string, name: string = '', value?: string): object {
  const params = new URLSearchParams(query);
  const knownMethod = SEARCH_PARAMS_METHODS.find((candidate) => candidate === method);
  const result: unknown = knownMethod && params[knownMethod](name, value as string);
  return { result, query: params.toString(), entries: [...params] };
}

/** This function is serialized and runs inside QuickJS, so it must reference nothing outside its body. */
export function createUrlApi(callHost: (...request: SandboxRequest) => unknown): object {
  type Entry = [name: string, value: string];
  type Response = { result: unknown; query: string; entries: Entry[] };
  type QueryStore = { search: string };

  const stores = new WeakMap<object, QueryStore>();
  function callParams(params: object, ...args: unknown[]): Response {
    const store = stores.get(params) as QueryStore;
    const response = callHost('searchParams', store.search, ...args.map(String)) as Response;
    if (['append', 'delete', 'set', 'sort'].includes(args[0] as string)) store.search = response.query;
    return response;
  }

  class GuestSearchParams {
    constructor(init: string | Iterable<Entry> | Record<string, string> = '') {
      const isObject = typeof init === 'object' && init !== null;
      stores.set(this, { search: isObject ? '' : String(init) });
      if (!isObject) return;
      for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init))
        callParams(this, 'append', name, value);
    }
    get size(): number {
      return callParams(this).entries.length;
    }
    entries(): Iterator<Entry> {
      return callParams(this).entries.values();
    }
    keys(): Iterator<string> {
      return callParams(this)
        .entries.map(([name]) => name)
        .values();
    }
    values(): Iterator<string> {
      return callParams(this)
        .entries.map(([, value]) => value)
        .values();
    }
    forEach(callback: (value: string, name: string, params: this) => void): void {
      for (const [name, value] of this) callback(value, name, this);
    }
    toString(): string {
      return callParams(this).query;
    }
    [Symbol.iterator](): Iterator<Entry> {
      return this.entries();
    }
  }
  for (const method of ['append', 'delete', 'get', 'getAll', 'has', 'set', 'sort'])
    Object.defineProperty(GuestSearchParams.prototype, method, {
      value(this: object, ...args: unknown[]): unknown {
        return callParams(this, method, ...args).result;
      },
    });

  function parseUrl(...args: unknown[]): UrlFields | null {
    return callHost(
      'url',
      ...args.filter((text, index) => index === 0 || text !== undefined).map(String),
    ) as UrlFields | null;
  }
  function requireUrl(...args: unknown[]): UrlFields {
    const fields = parseUrl(...args);
    if (fields === null) throw new TypeError('Invalid URL');
    return fields;
  }

  class GuestUrl {
    declare readonly href: string;
    declare readonly search: string;
    declare readonly searchParams: GuestSearchParams;

    static canParse(input: unknown, base?: unknown): boolean {
      return parseUrl(input, base) !== null;
    }
    static parse(input: unknown, base?: unknown): GuestUrl | null {
      return GuestUrl.canParse(input, base) ? new GuestUrl(input, base) : null;
    }
    constructor(input: unknown, base?: unknown) {
      let fields = requireUrl(input, base);
      for (const name of Object.keys(fields))
        Object.defineProperty(this, name, {
          get: () => fields[name],
          set(value: unknown): void {
            fields = requireUrl(fields.href, fields.href, name, String(value));
          },
        });
      const searchParams = new GuestSearchParams();
      stores.set(searchParams, this);
      Object.defineProperty(this, 'searchParams', { value: searchParams });
    }
    toString(): string {
      return this.href;
    }
    toJSON(): string {
      return this.href;
    }
  }
  return { URL: GuestUrl, URLSearchParams: GuestSearchParams };
}
