// Normalizes tool results, so that those of two builds can be compared.

/** Result fields whose values depend on the clock. */
const TIME_DEPENDENT_KEYS = new Set(['changeId', 'undone', 'modified']);
/** Result fields that contain prose for the caller, in which rewording is no change of behaviour. */
const MESSAGE_KEYS = new Set(['warnings', 'message', 'error', 'reason']);
const ERROR_CODE = /^error\[[A-Z_]+\]/;

/** Returns the result with its time-dependent values masked, and the `changeId` of a write. */
export function parseResult({ text, isError }: { text: string; isError: boolean }): {
  result: unknown;
  changeId?: string;
} {
  if (isError) return { result: { error: text } };
  const { changeId } = JSON.parse(text) as { changeId?: string };
  const result: unknown = JSON.parse(text, (key, value: unknown) => (TIME_DEPENDENT_KEYS.has(key) ? '<time>' : value));
  return { result, changeId };
}

function maskMessage(message: unknown): unknown {
  if (Array.isArray(message)) return message.map(maskMessage);
  return typeof message === 'string' ? (ERROR_CODE.exec(message)?.[0] ?? '<message>') : message;
}

/** Replaces each message text in `result`, but keeps error codes and the number of warnings. */
export function maskMessages(result: unknown): unknown {
  return JSON.parse(JSON.stringify(result), (key, value: unknown) =>
    MESSAGE_KEYS.has(key) ? maskMessage(value) : value,
  );
}
