import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import type { Action } from 'yesonce-client'
import { startGateway, type TestGateway } from 'yesonce-client/testing'

/** The system that each example's yesonce.yaml names. A local server stands in for it. */
const COMPANY = 'https://api.example.com'

export interface Stage {
  gateway: TestGateway
  /** The POST requests that reached the company's system, as `PATH BODY`. */
  effects: string[]
  /** Runs one of the example's files as a process of its own, with the agent's token, until it exits. */
  runAgent(file: string, ...args: string[]): Promise<void>
  /** The request that waits for this person. */
  inboxOf(person: string): Promise<Action>
}

/** Plays a story against the real gateway, configured by the yesonce.yaml beside it. `pages` answer GETs. */
export async function play(
  story: string,
  { agent, pages = {} }: { agent: string; pages?: Record<string, unknown> },
  scenes: (stage: Stage) => Promise<void>,
): Promise<void> {
  const effects: string[] = []
  const company = createServer(async (request, response) => {
    if (request.method === 'POST') effects.push(`${request.url} ${await text(request)}`)
    response.setHeader('content-type', 'application/json')
    response.end(JSON.stringify(pages[request.url ?? ''] ?? { ok: true }))
  })
  await once(company.listen(0, '127.0.0.1').unref(), 'listening')
  const config = await readFile(new URL('yesonce.yaml', story), 'utf8')
  const gateway = await startGateway({
    config: config.replaceAll(COMPANY, `http://127.0.0.1:${(company.address() as AddressInfo).port}`),
    bin: fileURLToPath(new URL('../dist/yesonce.js', import.meta.url)),
  })

  async function runAgent(file: string, ...args: string[]): Promise<void> {
    const [command, ...flags] = file.endsWith('.py')
      ? ['python3']
      : [process.execPath, '--import', import.meta.resolve('tsx')]
    const child = spawn(command as string, [...flags, fileURLToPath(new URL(file, story)), ...args], {
      cwd: gateway.folder,
      env: { ...process.env, ...(await gateway.env(agent)) },
      stdio: 'inherit',
    })
    const [code] = await once(child, 'exit')
    if (code !== 0) throw new Error(`${file} exited with ${code}.`)
  }

  async function inboxOf(person: string): Promise<Action> {
    const client = await gateway.client(person)
    for await (const event of client.events({ after: 0, signal: AbortSignal.timeout(120_000) })) {
      const action = await client.get(event.action_id)
      if (action.status === 'pending_approval') return action
    }
    throw new Error(`Nothing reached ${person}'s inbox.`)
  }

  try {
    await scenes({ gateway, effects, runAgent, inboxOf })
  } finally {
    await gateway.stop()
    company.close().closeAllConnections()
  }
}
