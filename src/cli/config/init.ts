import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { configJsonSchema } from '../../config/json-schema.ts'
import { type ConfigOption, print } from '../common.ts'
import { AGENT, STARTER } from './starter.ts'

const SCHEMA_FILE = 'yesonce.schema.json'
/** What the gateway makes beside the file, and must stay out of version control. */
const PRIVATE = ['data/', 'audit.key', 'audit.signed/']

export async function init({ config }: ConfigOption): Promise<void> {
  await writeConfig(config, STARTER)
  const option = optionFor(config)
  await print(`Wrote ${config}, and ${SCHEMA_FILE} for your editor. Next:

  yesonce check${option}
  yesonce token create ${AGENT}${option}    # the agent's token
  yesonce invite me${option}                 # your sign-in link
  yesonce serve${option}`)
}

export function optionFor(config: string): string {
  return config === './yesonce.yaml' ? '' : ` --config ${config}`
}

export function refuseExisting(file: string): void {
  if (existsSync(file))
    throw new Error(`${file} already exists. Edit it, or name another file with --config.`)
}

/** Writes `text` as a new configuration, with the JSON Schema and a .gitignore beside it. Overwrites nothing. */
export async function writeConfig(file: string, text: string): Promise<void> {
  refuseExisting(file)
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, `# yaml-language-server: $schema=./${SCHEMA_FILE}\n${text}`, { flag: 'wx' })
  const schemaFile = join(dirname(file), SCHEMA_FILE)
  if (!existsSync(schemaFile)) writeFileSync(schemaFile, `${configJsonSchema()}\n`, { flag: 'wx' })
  const ignoreFile = join(dirname(file), '.gitignore')
  if (existsSync(ignoreFile)) await print(`Make sure that ${ignoreFile} lists ${PRIVATE.join(', ')}.`)
  else writeFileSync(ignoreFile, `${PRIVATE.join('\n')}\n`, { flag: 'wx' })
}
