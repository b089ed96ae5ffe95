import type { KnownBlock, PlainTextElement, View } from '@slack/web-api'
import type { DecisionType } from '../../../contract/verdict.ts'
import { type ChatCard, cut, expiryText, type Message } from '../../messages/message.ts'

const SECTION = 3000
export const INPUT = 'words'

const BUTTONS: Partial<Record<DecisionType, { label: string; style?: 'primary' | 'danger' }>> = {
  approve: { label: 'Approve', style: 'primary' },
  respond: { label: 'Respond' },
  reject: { label: 'Reject', style: 'danger' },
}

/** What a button carries back: the very call, and the very card, that was on the screen. */
export type Ticket = Pick<ChatCard, 'action_id' | 'digest' | 'fingerprint'>

/** Slack finds no mention, link or emoji in this, so all that an agent wrote goes here. */
function plain(text: string): PlainTextElement {
  return { type: 'plain_text', text, emoji: false }
}

function section(text: string): KnownBlock {
  return { type: 'section', text: plain(cut(text, SECTION)), expand: true }
}

/** Only for the gateway's own words. */
function aside(text: string): KnownBlock {
  return { type: 'context', elements: [{ type: 'mrkdwn', text, verbatim: true }] }
}

/** The fallback text, which notifications show. Slack always reads `<…>` in it. */
export function inertText(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}

export function contentOf(message: Message): { text: string; blocks: KnownBlock[] } {
  const { title, summary, warnings, lines, card, expires_at } = message
  const blocks: KnownBlock[] = [{ type: 'header', text: plain(title) }]
  for (const text of [summary, warnings.map((warning) => `⚠️ ${warning}`).join('\n'), lines.join('\n')]) {
    if (text.trim()) blocks.push(section(text))
  }
  for (const { label, text } of card?.details ?? []) blocks.push(aside(`*${label}*`), section(text))
  if (expires_at !== undefined) {
    const time = `<!date^${Math.floor(expires_at / 1000)}^{date_short_pretty} at {time}|${expiryText(expires_at)}>`
    const obstacle = card?.obstacle ? ` ${card.obstacle}, so a yes can be given only in the inbox.` : ''
    blocks.push(aside(`Expires ${time}.${obstacle}`))
  }
  const ticket: Ticket | undefined = card && {
    action_id: card.action_id,
    digest: card.digest,
    fingerprint: card.fingerprint,
  }
  const buttons = Object.entries(BUTTONS)
    .filter(([type]) => card?.buttons.includes(type as DecisionType))
    .map(([type, { label, style }]) => ({
      type: 'button' as const,
      action_id: type,
      text: plain(label),
      style,
      value: JSON.stringify(ticket),
    }))
  const link = { type: 'button' as const, action_id: 'open', text: plain(message.label), url: message.url }
  blocks.push({ type: 'actions', elements: [...buttons, link] })
  return { text: inertText(`${title}: ${summary}`), blocks }
}

/** For when Slack refuses a card for its size, which it measures in a way that it does not publish. */
export function abridged({ card, ...message }: Message): Message {
  const buttons = card?.buttons.filter((type) => type === 'reject') ?? []
  return {
    ...message,
    lines: [],
    // The fingerprint would vouch for details that are not shown.
    card: card && {
      ...card,
      details: [],
      buttons,
      fingerprint: '',
      obstacle: 'It is too long to show here whole',
    },
  }
}

/** Asks for a rejection's reason or a question's answer. */
export function formFor(type: 'reject' | 'respond', metadata: string): View {
  const [title, label] =
    type === 'reject'
      ? ['Reject', 'Reason, which the agent will read']
      : ['Respond', 'Your answer to the agent']
  const element = { type: 'plain_text_input', action_id: INPUT, multiline: true, max_length: 3000 } as const
  return {
    type: 'modal',
    callback_id: type,
    private_metadata: metadata,
    title: plain(title),
    submit: plain(title),
    close: plain('Cancel'),
    blocks: [{ type: 'input', block_id: INPUT, label: plain(label), optional: type === 'reject', element }],
  }
}
