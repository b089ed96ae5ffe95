import { once } from 'node:events'
import { simpleParser } from 'mailparser'
import { SMTPServer } from 'smtp-server'
import { afterEach, beforeEach, describe, expect, test } from 'vitest'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { dump, logged, Visitor } from './visitor.ts'

describe.each(databases)('links by email on $name', (on) => {
  let gate: TestGateway
  let smtp: SMTPServer
  let mails: { to: string; text: string }[]
  beforeEach(async () => {
    mails = []
    smtp = new SMTPServer({
      authOptional: true,
      disabledCommands: ['STARTTLS'],
      closeTimeout: 100,
      disableReverseLookup: true,
      async onData(stream, { envelope }, done) {
        mails.push({ to: envelope.rcptTo[0].address, text: (await simpleParser(stream)).text })
        done()
      },
    })
    const server = smtp.listen(0, '127.0.0.1')
    await once(server, 'listening')
    const email = { host: '127.0.0.1', port: server.address().port, tls: 'none', from: 'yesonce@example.com' }
    gate = await TestGateway.start({ channels: { mail: { email } } }, { on })
  })
  afterEach(async () => {
    await gate.stop()
    await new Promise((resolve) => smtp.close(resolve))
  })
  const ask = (email: string) => new Visitor(gate).post('/v1/sign-in/email', { email })

  test("a person gets a link that only signs in, and a stranger's answer is the same", async () => {
    const replies = [await ask('nobody@example.com'), await ask(' Dana@Example.com ')]
    expect(replies.map(({ status, text }) => `${status} ${text}`)).toEqual(['200 {}', '200 {}'])
    await expect.poll(() => mails.map(({ to }) => to)).toEqual(['dana@example.com'])
    const token = /\/sign-in#([\w-]+)/.exec(mails[0]?.text ?? '')?.[1]
    expect(await dump(gate)).not.toContain(token)
    const { body } = await new Visitor(gate).post('/v1/sign-in/link', { token })
    expect(body).toMatchObject({ me: { name: 'dana' }, enrolment: null })
  })

  test('a mailbox cannot be flooded, and its limit does not show', async () => {
    for (let count = 0; count < 10; count++) expect((await ask('dana@example.com')).status).toBe(200)
    expect(await logged(gate, 'link.requested')).toHaveLength(5)
    expect((await ask('omar@example.com')).status).toBe(429)
  })

  test('beside single sign-on, links by email must be turned on', async () => {
    gate.env.SSO = 'for-the-test'
    await gate.restart()
    const oidc = { issuer: 'http://127.0.0.1:1', client_id: 'yesonce', client_secret: 'secret:sso' }
    await gate.reload((config) => Object.assign(config, { oidc, secrets: { sso: { env: 'SSO' } } }))
    expect((await ask('dana@example.com')).status).toBe(403)
    await gate.reload((config) => Object.assign(config, { sign_in: { email: true } }))
    expect((await ask('dana@example.com')).status).toBe(200)
  })
})
