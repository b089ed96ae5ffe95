import type { SettingsOf } from '../../config/notify-schema.ts'
import { linesWithExpiry, type Message } from '../messages/message.ts'
import type { Messenger } from './channel.ts'
import { post } from './http.ts'

/** A `TextBlock` would read an agent's text as Markdown; a `TextRun` does not. */
function paragraph(text: string, style: object = {}): object {
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text, ...style }] }
}

function adaptiveCard(message: Message): object {
  return {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.4',
    body: [
      paragraph(message.title, { isSubtle: true }),
      paragraph(message.summary, { weight: 'Bolder', size: 'Medium' }),
      ...message.warnings.map((text) => paragraph(`Warning: ${text}`, { color: 'Attention' })),
      ...linesWithExpiry(message).map((text) => paragraph(text)),
    ],
    actions: [{ type: 'Action.OpenUrl', title: message.label, url: message.url }],
  }
}

export function openTeams({ url }: SettingsOf<'teams'>): Messenger {
  return {
    async send(message, _to, signal) {
      const attachments = [
        { contentType: 'application/vnd.microsoft.card.adaptive', content: adaptiveCard(message) },
      ]
      const body = JSON.stringify({ type: 'message', attachments })
      await post({ url, headers: { 'content-type': 'application/json' }, body, final: [410, 413] }, signal)
      return undefined
    },
  }
}
