/** Calls `tool` and asserts that its response matches `expected`. */
export type Check = (tool: string, input: Record<string, unknown>, expected: RegExp) => Promise<Record<string, string>>;
