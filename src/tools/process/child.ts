import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'

export interface Launch {
  command: string[]
  cwd: string
  /** With secrets filled in. */
  env: Record<string, string>
}

const HAS_GROUPS = process.platform !== 'win32'

/** No shell, and none of the gateway's environment but PATH and HOME. It leads a process group of its own. */
export function launch({ command: [program, ...args], cwd, env }: Launch): ChildProcessWithoutNullStreams {
  const { PATH, HOME } = process.env
  const child = spawn(program as string, args, { cwd, env: { PATH, HOME, ...env }, detached: HAS_GROUPS })
  // A program need not read its input. With no file descriptors left, there are no streams at all.
  child.stdin?.on('error', () => {})
  return child
}

/** Signals the process and all that it started. */
export function signalGroup(child: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return
  try {
    process.kill(HAS_GROUPS ? -child.pid : child.pid, signal)
  } catch {
    // They have all gone already.
  }
}
