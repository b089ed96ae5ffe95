import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { configJsonSchema } from '../../config/json-schema.ts'
import { type ConfigOption, print } from '../common.ts'
import { STARTER } from './starter.ts'

const SCHEMA_FILE = 'yesonce.schema.json'
/** What the gateway makes beside the file, and must stay out of version control. */
const PRIVATE = ['data/', 'audit.key', 'audit.signed/']

export async function init({ config }: ConfigOption): Promise<void> {
  writeConfig(config, STARTER)
  const ignoreFile = join(dirname(config), '.gitignore')
  if (existsSync(ignoreFile)) await print(`Make sure that ${ignoreFile} lists ${PRIVATE.join(', ')}.`)
  else writeFileSync(ignoreFile, `${PRIVATE.join('\n')}\n`, { flag: 'wx' })
  const option = config === './yesonce.yaml' ? '' : ` --config ${config}`
  await print(`Wrote ${config}, and ${SCHEMA_FILE} for your editor. Next:

  yesonce check${option}
  yesonce token create assistant${option}    # the agent's token
  yesonce invite me${option}                 # your sign-in link
  yesonce serve${option}`)
}

/** Writes `text` as a new configuration, with the JSON Schema beside it. Overwrites neither. */
function writeConfig(file: string, text: string): void {
  if (existsSync(file))
    throw new Error(`${file} already exists. Edit it, or name another file with --config.`)
  mkdirSync(dirname(file), { recursive: true })
  writeFileSync(file, `# yaml-language-server: $schema=./${SCHEMA_FILE}\n${text}`, { flag: 'wx' })
  const schemaFile = join(dirname(file), SCHEMA_FILE)
  if (!existsSync(schemaFile)) writeFileSync(schemaFile, `${configJsonSchema()}\n`, { flag: 'wx' })
}
