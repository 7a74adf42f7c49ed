export interface Reply {
  id: number;
  value?: unknown;
  error?: string;
}

/** Offers these functions to the process that started this one, and ends when that one does. */
export function serve(functions: Record<string, (...args: never) => unknown>): void {
  process.on("disconnect", () => process.exit());
  process.on("message", ({ id, name, args }: { id: number; name: string; args: never }) => {
    Promise.resolve()
      .then(() => functions[name]!(...args))
      .then(
        (value) => process.send!({ id, value }),
        (error: Error) => process.send!({ id, error: error.stack ?? String(error) }),
      );
  });
}
