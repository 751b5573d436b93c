// Version 1 of the sign-in store. It contains only hashes of secrets. Times are Unix seconds.
import * as z from 'zod/mini';

export const STORE_VERSION = 1;

const hashSchema = z.string().check(z.regex(/^[0-9a-f]{64}$/));
const timeSchema = z.int().check(z.gte(0), z.lte(8e12));

const TOKEN_SCHEMA = z.object({
  kind: z.enum(['access', 'refresh']),
  hash: hashSchema,
  expires: timeSchema,
  /** When a refresh token was first used. */
  used: z.optional(timeSchema),
});

/** One approval on the consent page. `tokens` is in order of issue. */
const CONNECTION_SCHEMA = z.object({
  id: z.string(),
  clientId: z.string(),
  client: z.string(),
  host: z.string(),
  access: z.enum(['read', 'write']),
  resource: z.string(),
  scope: z.string(),
  created: timeSchema,
  lastUsed: timeSchema,
  tokens: z.array(TOKEN_SCHEMA),
});

const CLIENT_SCHEMA = z.object({
  id: z.string(),
  name: z.optional(z.string()),
  redirects: z.array(z.string()),
  authMethod: z.enum(['none', 'client_secret_basic', 'client_secret_post']),
  secretHash: z.optional(hashSchema),
  approved: z.boolean(),
});

export const STORE_SCHEMA = z.object({
  version: z.literal(STORE_VERSION),
  passwordHash: z.optional(hashSchema),
  clients: z.array(CLIENT_SCHEMA),
  connections: z.array(CONNECTION_SCHEMA),
});

export type Token = z.output<typeof TOKEN_SCHEMA>;
export type Connection = z.output<typeof CONNECTION_SCHEMA>;
export type StoredClient = z.output<typeof CLIENT_SCHEMA>;
export type StoreData = z.output<typeof STORE_SCHEMA>;
