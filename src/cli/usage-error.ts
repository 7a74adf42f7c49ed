/** The command line itself is wrong. The program points to `--help` and exits with 2. */
export class UsageError extends Error {
  override readonly name = "UsageError";
}
