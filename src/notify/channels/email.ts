import { createTransport, type NodemailerError } from 'nodemailer'
import type { SettingsOf } from '../../config/notify-schema.ts'
import { cut, linesWithExpiry, type Message } from '../messages/message.ts'
import { DeliveryError, type Messenger, TIMEOUT } from './channel.ts'

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`)
}

function textOf(message: Message): string {
  const warnings = message.warnings.map((text) => `Warning: ${text}`)
  const parts = [
    [`${message.title}: ${message.summary}`],
    warnings,
    linesWithExpiry(message),
    [`${message.label}:`, message.url],
  ]
  return `${parts
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`
}

function htmlOf(message: Message): string {
  const paragraph = (text: string, style = ''): string =>
    `<p style="margin:0 0 10px;${style}">${escaped(text)}</p>`
  return [
    '<div style="font:15px/1.5 system-ui,sans-serif;color:#1b1f24;max-width:560px;overflow-wrap:anywhere">',
    paragraph(message.title, 'color:#57606a'),
    paragraph(message.summary, 'font-size:19px;font-weight:600'),
    ...message.warnings.map((text) =>
      paragraph(`Warning: ${text}`, 'padding:8px 12px;background:#fff4d6;border-left:3px solid #b07400'),
    ),
    ...linesWithExpiry(message).map((text) => paragraph(text)),
    `<p style="margin:20px 0"><a href="${escaped(message.url)}" style="display:inline-block;padding:11px 18px;border-radius:6px;background:#1b1f24;color:#fff;text-decoration:none">${escaped(message.label)}</a></p>`,
    '</div>',
  ].join('\n')
}

/** A refused address or message is final. A refused sign-in or sender is the configuration's fault, and can be mended. */
function failureOf(error: NodemailerError, { url }: Message): DeliveryError {
  const permanent =
    (error.responseCode ?? 0) >= 500 && (error.command === 'RCPT TO' || error.command === 'DATA')
  // A spam filter may quote the link, which in a sign-in mail is a credential, and admins read failures.
  return new DeliveryError(error.message.replaceAll(url, '[link]'), { permanent })
}

export function openEmail({ host, port, tls, user, password, from }: SettingsOf<'email'>): Messenger {
  const mode = tls ?? (port === 465 ? 'implicit' : 'starttls')
  const transport = createTransport({
    host,
    port,
    secure: mode === 'implicit',
    requireTLS: mode === 'starttls',
    ignoreTLS: mode === 'none',
    auth: user === undefined ? undefined : { user, pass: password },
    connectionTimeout: TIMEOUT,
    greetingTimeout: TIMEOUT,
    socketTimeout: TIMEOUT,
    disableFileAccess: true,
    disableUrlAccess: true,
  })
  return {
    async send(message, to) {
      if (!to?.email)
        throw new DeliveryError(`${to?.name} has no email. Add one under people.`, { permanent: true })
      const { attachment } = message
      await transport
        .sendMail({
          from: { name: 'yesonce', address: from },
          to: { name: '', address: to.email },
          subject: cut(`${message.title}: ${message.summary}`, 160),
          text: textOf(message),
          html: htmlOf(message),
          messageId: `<${message.id}@${from.split('@').at(-1)}>`,
          headers: { 'Auto-Submitted': 'auto-generated' },
          attachments: attachment && [
            {
              filename: attachment.filename,
              content: attachment.html,
              contentType: 'text/html; charset=utf-8',
            },
          ],
        })
        .catch((error) => Promise.reject(failureOf(error, message)))
      return undefined
    },
    async check() {
      await transport.verify()
      return `${host} ${user === undefined ? 'answers' : 'accepts the password'}`
    },
  }
}
