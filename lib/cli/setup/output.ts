/** The output of a setup command: `text` by default, or `result` with `--json`. */
export interface Output {
  text: string;
  result: object;
  stderrMessages?: string[];
}
