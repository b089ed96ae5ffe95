import { once } from 'node:events'
import type { Command } from 'commander'
import type { Records } from '../gateway/gateway.ts'

export interface ConfigOption {
  config: string
}

/** A subcommand that takes `--config`. */
export function command(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--config <file>', 'the configuration', './yesonce.yaml')
}

/** Writes a line to standard output, waiting for a slow reader. */
export async function print(text: string): Promise<void> {
  if (!process.stdout.write(`${text}\n`)) await once(process.stdout, 'drain')
}

/** Opens the configuration's database for one command, whether or not the gateway runs. */
export async function withRecords<Value>(
  { config }: ConfigOption,
  work: (records: Records) => Promise<Value>,
): Promise<Value> {
  const records = await (await import('../records.ts')).openRecords(config)
  try {
    return await work(records)
  } finally {
    await records.store.close()
  }
}
