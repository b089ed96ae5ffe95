import { backOff, watchdog } from './backoff.ts'
import { isTransient, type Transport } from './transport.ts'
import type { Abortable, ActionEvent } from './types.ts'

export interface EventOptions extends Abortable {
  /** The `seq` of the last event handled; 0 replays everything. Default: from now on. */
  after?: number
}

/** A connection that says nothing for this long is taken for dead. */
const SILENCE = 60_000

/** Follows the event stream, reconnecting from the last event for as long as it takes. Ends when aborted. */
export async function* followEvents(
  transport: Transport,
  { after, signal }: EventOptions,
): AsyncGenerator<ActionEvent> {
  let cursor = after
  for (let failures = 0; !signal?.aborted; failures++) {
    const silence = watchdog(SILENCE, signal)
    try {
      const path = cursor === undefined ? '/v1/events' : `/v1/events?after=${cursor}`
      const { body } = await transport.open('GET', path, silence.signal)
      for await (const { id, event, data } of messages(body as ReadableStream, silence.touch)) {
        failures = 0
        if (id) cursor = Number(id)
        if (data && event !== 'ready') yield JSON.parse(data)
        if (signal?.aborted) return
      }
    } catch (error) {
      if (!isTransient(error) && !signal?.aborted) throw error
    } finally {
      silence.stop()
    }
    await backOff(failures, 5000, signal).catch(() => {})
  }
}

/** The gateway writes each field of a message on one line. */
async function* messages(body: ReadableStream, onData: () => void): AsyncGenerator<Record<string, string>> {
  let rest = ''
  for await (const chunk of body.pipeThrough(new TextDecoderStream())) {
    onData()
    const blocks = (rest + chunk).split('\n\n')
    rest = blocks.pop() as string
    for (const block of blocks) {
      const fields = [...block.matchAll(/(?:^|\n)(\w+): ?([^\n]*)/g)]
      yield Object.fromEntries(fields.map(([, name, value]) => [name, value]))
    }
  }
}
