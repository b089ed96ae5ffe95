import type { Outcome } from '../../core/action.ts'
import { Capture } from '../capture.ts'
import type { ToolContext } from '../context.ts'
import { type Launch, launch, signalGroup } from './child.ts'

/** How long output is awaited after the exit, since a daemon that the program started may hold the pipes. */
const LINGER = 1000

export function runProcess(
  what: Launch,
  stdin: string,
  timeout: number,
  context: ToolContext,
): Promise<Outcome> {
  const child = launch(what)
  return new Promise((resolve) => {
    child.on('error', (error) => {
      const detail = `Nothing was run, because ${what.command[0]} could not be started in ${what.cwd}: ${error.message}.`
      resolve({ status: 'failed', detail })
    })
    if (child.pid === undefined) return

    const stdout = new Capture(context.resultBytes)
    const stderr = new Capture(context.resultBytes)
    child.stdout.on('data', (chunk: Buffer) => stdout.add(chunk))
    child.stderr.on('data', (chunk: Buffer) => stderr.add(chunk))
    child.stdin.end(stdin)

    let timedOut = false
    let timer = setTimeout(() => {
      timedOut = true
      signalGroup(child, 'SIGKILL')
    }, timeout)
    child.on('exit', () => {
      clearTimeout(timer)
      timer = setTimeout(() => {
        child.stdout.destroy()
        child.stderr.destroy()
      }, LINGER)
    })
    child.on('close', (code, signal) => {
      clearTimeout(timer)
      const out = stdout.read(context.scrub)
      const err = stderr.read(context.scrub)
      const output = {
        result: JSON.stringify({ exit_code: code, stdout: out.text, stderr: err.text }),
        truncated: out.truncated || err.truncated || undefined,
      }
      if (code === 0) return resolve({ status: 'executed', ...output })
      if (code !== null && !timedOut) {
        return resolve({ status: 'failed', detail: `The program exited with code ${code}.`, ...output })
      }
      const detail = timedOut
        ? `The program timed out after ${timeout} ms and was killed, with its children.`
        : `The program was ended by ${signal}.`
      resolve({ status: 'lost', detail, ...output })
    })
  })
}
