import { createECDH } from 'node:crypto'
import { z } from 'zod'
import { matcherOf, reachesServer } from './entries.ts'
import { isChannelUrl } from './notify-schema.ts'
import { type Problem, stringsIn, unknown } from './problems.ts'
import type { Config, Secrets } from './schema.ts'

/** The least that Standard Webhooks allows. */
const SHORTEST_SIGNING_KEY = 24

/** A misspelt name would leave a channel silent, and a shared member id would leave its clicks nobody's. */
export function* checkChannels(config: Config): Generator<Problem> {
  for (const [name, channel] of Object.entries(config.channels)) {
    for (const kind of ['tool', 'agent'] as const) {
      const known = Object.keys(config[`${kind}s`])
      for (const [path, pattern] of stringsIn(channel[`${kind}s`], ['channels', name, `${kind}s`])) {
        if (known.some(matcherOf(pattern)) || (kind === 'tool' && reachesServer(config, pattern))) continue
        yield { path, text: unknown(kind, pattern, known) }
      }
    }
  }
  const members = new Map<string, string>()
  for (const [name, { slack }] of Object.entries(config.people)) {
    if (slack === undefined) continue
    const holder = members.get(slack)
    if (holder)
      yield {
        path: ['people', name, 'slack'],
        text: `${holder} has this member id too. Give each their own.`,
      }
    members.set(slack, name)
  }
}

function isSigningKey(value: string): boolean {
  const { data } = z.base64().safeParse(value.replace(/^whsec_/, ''))
  return data !== undefined && Buffer.byteLength(data, 'base64') >= SHORTEST_SIGNING_KEY
}

function isPushKey(value: string): boolean {
  try {
    createECDH('prime256v1').setPrivateKey(value, 'base64')
    return /^[\w+/-]{43}=?$/.test(value)
  } catch {
    return false
  }
}

type Form = [fits: (value: string) => boolean, expected: string]

const URL_FORM: Form = [isChannelUrl, 'an http or https URL without a user name or password']
const FORMS: Record<string, Form> = {
  'teams.url': URL_FORM,
  'webhook.url': URL_FORM,
  'webhook.secret': [
    isSigningKey,
    `whsec_ and then ${SHORTEST_SIGNING_KEY} bytes or more in base64. Make one with: echo whsec_$(openssl rand -base64 32)`,
  ],
  'push.private_key': [isPushKey, '32 bytes in base64. Make one with: openssl rand -base64 32'],
}

/** Each of `secrets` that a channel uses has the form that it needs. No text quotes a value. */
export function* checkChannelSecrets({ channels }: Config, secrets: Secrets): Generator<Problem> {
  for (const [path, text] of stringsIn(channels, ['channels'])) {
    const form = FORMS[path.slice(2).join('.')]
    const secret = text.startsWith('secret:') && secrets.get(text.slice('secret:'.length))
    if (form && secret && !form[0](secret.value.trim()))
      yield { path, text: `The value of ${text} must be ${form[1]}` }
  }
}
