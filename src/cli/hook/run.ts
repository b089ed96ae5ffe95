export async function runHook(_argv: string[]): Promise<void> {
  process.exitCode = 2
}
