import { setFlagsFromString } from 'node:v8'
import { pino } from 'pino'
import { serve } from '../../serve.ts'

/** Drivers hang a query's values on their errors, so only the words and the place are logged. */
function describeError(error: Error & { code?: unknown }): object {
  const cause = error.cause instanceof Error ? describeError(error.cause) : undefined
  return { message: error.message, code: error.code, stack: error.stack, cause }
}

export async function runServe(file: string, level: string): Promise<void> {
  // On a machine with much memory, V8 would let the heap grow to four times what is in use.
  setFlagsFromString('--heap-growing-percent=50')
  const log = pino({ level, timestamp: pino.stdTimeFunctions.isoTime, serializers: { err: describeError } })
  const starting = serve(file, { log })
  process.on('SIGHUP', async () => {
    try {
      const node = await starting
      await node.reload()
      log.info({ policy_version: node.gateway.loaded.policyVersion }, 'Reloaded')
    } catch (error) {
      log.error({ reason: (error as Error).message }, 'The reload failed; the old policy stays')
    }
  })
  const signalled = new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve))
  const node = await starting
  const { publicUrl, policyVersion } = node.gateway.loaded
  log.info(
    { url: publicUrl, port: node.address.port, policy_version: policyVersion },
    `Listening; the inbox is at ${publicUrl}`,
  )
  await signalled
  log.info({ calls_under_way: node.gateway.sending.size }, 'Draining')
  await node.stop()
  log.info('Stopped')
}
