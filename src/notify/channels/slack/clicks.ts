import { setTimeout as sleep } from 'node:timers/promises'
import type { WebClient } from '@slack/web-api'
import { z } from 'zod'
import type { SettingsOf } from '../../../config/notify-schema.ts'
import { identifier } from '../../../contract/actions.ts'
import { YesonceError } from '../../../contract/errors.ts'
import type { Gateway } from '../../../gateway/gateway.ts'
import { describeFailure } from '../channel.ts'
import { formFor, INPUT, inertText } from './blocks.ts'
import { clientOf } from './client.ts'
import { type Choice, decideInSlack, personBehind } from './decide.ts'

/** Slack shows an error unless it is answered within three seconds. */
const PATIENCE = 2000

function json<Value>(schema: z.ZodType<Value>): z.ZodType<Value> {
  return z.preprocess((text) => {
    try {
      return JSON.parse(text as string)
    } catch {
      return undefined
    }
  }, schema)
}

const ticket = z.object({ action_id: identifier, digest: identifier, fingerprint: z.string() })
const withId = z.object({ id: z.string() })
const interaction = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('block_actions'),
    user: withId,
    channel: withId,
    trigger_id: z.string(),
    actions: z.tuple([
      z.object({ action_id: z.enum(['approve', 'reject', 'respond']), value: json(ticket) }),
    ]),
  }),
  z.object({
    type: z.literal('view_submission'),
    user: withId,
    view: z.object({
      callback_id: z.enum(['reject', 'respond']),
      private_metadata: json(z.object({ ticket, conversation: z.string() })),
      state: z.object({
        values: z.object({ [INPUT]: z.object({ [INPUT]: z.object({ value: z.string().nullish() }) }) }),
      }),
    }),
  }),
])

/** Handles what people do on cards, whichever way it arrives. */
export class Clicks {
  readonly #gateway: Gateway
  readonly #client: WebClient

  constructor(gateway: Gateway, { bot_token, api_url }: SettingsOf<'slack'>) {
    this.#gateway = gateway
    this.#client = clientOf(bot_token, api_url)
  }

  /** Returns the acknowledgement's body, in time. What takes longer goes on, and is told to the person alone. */
  async handle(payload: unknown): Promise<object | undefined> {
    const { data } = interaction.safeParse(payload)
    if (!data) return undefined
    const member = data.user.id
    if (data.type === 'block_actions') {
      const [{ action_id: type, value: ticket }] = data.actions
      const conversation = data.channel.id
      const work =
        type === 'approve'
          ? this.#decide(member, { type, ticket })
          : this.#openForm(data.trigger_id, formFor(type, JSON.stringify({ ticket, conversation })))
      await inTime(work.then((refusal) => this.#whisper(conversation, member, refusal)))
      return undefined
    }
    const { callback_id: type, private_metadata, state } = data.view
    const message = state.values[INPUT][INPUT].value?.trim() || undefined
    const work = this.#decide(member, { type, ticket: private_metadata.ticket, message })
    const refusal = await inTime(work)
    // The form stays open, so that what the person typed is not lost.
    if (refusal) return { response_action: 'errors', errors: { [INPUT]: refusal } }
    void work.then((late) => this.#whisper(private_metadata.conversation, member, late))
    return undefined
  }

  /** Resolves to why not, if it was refused. */
  async #decide(member: string, choice: Choice): Promise<string | undefined> {
    try {
      await decideInSlack(this.#gateway, await personBehind(this.#gateway, this.#client, member), choice)
      return undefined
    } catch (error) {
      return this.#explain(error)
    }
  }

  #openForm(trigger_id: string, view: ReturnType<typeof formFor>): Promise<string | undefined> {
    return this.#client.views.open({ trigger_id, view }).then(
      () => undefined,
      (error) => this.#explain(error),
    )
  }

  async #whisper(channel: string, user: string, text: string | undefined): Promise<void> {
    if (text)
      await this.#client.chat
        .postEphemeral({ channel, user, text: inertText(text) })
        .catch((error) => this.#explain(error))
  }

  #explain(error: unknown): string {
    if (error instanceof YesonceError) return error.message
    const { log, secrets } = this.#gateway
    log.warn({ error: describeFailure(error, secrets) }, 'A click in Slack could not be handled')
    return 'That did not go through. Try again, or decide in the inbox.'
  }
}

function inTime<Value>(work: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([work, sleep(PATIENCE, undefined, { ref: false })])
}
