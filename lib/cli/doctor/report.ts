/** Prints one finding of `vaultwright doctor` immediately. `fail` also makes the exit code 1. */
export type Report = Record<'ok' | 'note' | 'fail', (message: string) => void>;
