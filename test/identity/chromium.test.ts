import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { createSignInLink } from '../../src/identity/links.ts'
import { chromiumPath } from '../browser/chromium.ts'
import { databases } from '../support/databases.ts'
import { TestGateway } from '../support/gateway.ts'
import { tokenIn } from './visitor.ts'

/** Runs in the page, on the browser's own WebAuthn and cookies. */
async function story({ token, path, digest }: Record<string, string>) {
  const post = async (to: string, body = {}) =>
    (await fetch(to, { method: 'POST', body: JSON.stringify(body) })).json()
  const sign = async (from: string, body = {}) =>
    navigator.credentials.get({
      publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(await post(from, body)),
    })

  const { enrolment } = await post('/v1/sign-in/link', { token })
  const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(
    await post('/v1/passkeys/options', { enrolment }),
  )
  const added = await post('/v1/passkeys', {
    enrolment,
    credential: await navigator.credentials.create({ publicKey }),
  })
  await post('/v1/sign-out')
  const signedOut = (await fetch('/v1/me')).status
  const signedIn = await post('/v1/sign-in/passkey', { assertion: await sign('/v1/sign-in/passkey/options') })
  const passkey = await sign(`${path}/passkey/options`, { digest })
  const decided = await post(`${path}/decisions`, { type: 'approve', digest, passkey })
  return { added, signedOut, signedIn, decided, readable: document.cookie }
}

test.skipIf(!chromiumPath).each(databases)(
  "Chromium's passkey enrols, signs in and approves at the default address, and `audit verify` checks it, on $name",
  async (on) => {
    const wire = { caller: true, approval: 'before_call', reason: 'Money.', require: 'passkey' }
    const gate = await TestGateway.start({ tools: { wire } }, { on })
    onTestFinished(() => gate.stop())
    const browser = await chromium.launch({ executablePath: chromiumPath })
    onTestFinished(() => browser.close())
    const page = await browser.newPage()
    const devtools = await page.context().newCDPSession(page)
    await devtools.send('WebAuthn.enable')
    await devtools.send('WebAuthn.addVirtualAuthenticator', {
      options: {
        protocol: 'ctap2',
        transport: 'internal',
        hasResidentKey: true,
        hasUserVerification: true,
        isUserVerified: true,
      },
    })

    const { action_id, digest } = await gate.propose('wire')
    const link = await createSignInLink(gate.gateway, 'dana')
    await page.goto(new URL('/healthz', link).href)
    expect(
      await page.evaluate(story, { token: tokenIn(link), path: `/v1/actions/${action_id}`, digest }),
    ).toMatchObject({
      added: { may_approve: true },
      signedOut: 401,
      signedIn: { me: { name: 'dana' } },
      decided: { status: 'approved' },
      readable: '',
    })

    expect((await gate.post('bot', `/v1/actions/${action_id}/claim`, { arguments: {} })).status).toBe(200)
    const save = async (command: string) => {
      const file = join(gate.folder, `saved-${command}`)
      writeFileSync(file, (await gate.cli(['audit', command])).stdout)
      return file
    }
    const [checkpoint, key, log] = [await save('checkpoint'), await save('key'), await save('export')]
    const verified = await gate.cli(['audit', 'verify', log, '--checkpoint', checkpoint, '--key', key])
    expect(verified).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passkey signature') })
  },
  180_000,
)
