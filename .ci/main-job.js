// Run in a folder where yesonce is installed: init, serve, one call held, approved in the inbox and made.
import assert from 'node:assert/strict'
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { createInterface } from 'node:readline'
import { Yesonce } from 'yesonce-client'

const bin = 'node_modules/.bin/yesonce'
const yesonce = (...args) => execFileSync(bin, args, { encoding: 'utf8' }).trim()
const { chromium } = createRequire(`${process.env.YESONCE_CHECKOUT}/`)('playwright-core')

yesonce('init')
writeFileSync('yesonce.yaml', readFileSync('yesonce.yaml', 'utf8').replace(':7400', ':17400'))
const gateway = spawn(bin, ['serve'], { stdio: ['ignore', 'pipe', 'inherit'] })
process.once('exit', () => gateway.kill())
const [line] = await once(createInterface(gateway.stdout), 'line', { signal: AbortSignal.timeout(60_000) })
const agent = new Yesonce({ url: JSON.parse(line).url, token: yesonce('token', 'create', 'assistant') })
const action = await agent.propose('add_note', { text: 'Installed' })
assert.equal(action.status, 'pending_approval')

const browser = await chromium.launch({
  executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
})
const page = await browser.newPage()
await page.goto(yesonce('invite', 'me'))
await page.getByRole('button', { name: 'Sign in', exact: true }).click()
await page
  .getByRole('link', { name: /Approvals/ })
  .first()
  .waitFor()
await page.goto(new URL(`/actions/${action.action_id}`, page.url()).href)
await page.getByRole('button', { name: 'Approve', exact: true }).click()
assert.equal((await agent.wait(action, { signal: AbortSignal.timeout(30_000) })).status, 'executed')
assert.deepEqual(JSON.parse(readFileSync('notes.jsonl', 'utf8')), { text: 'Installed' })

await browser.close()
gateway.kill()
assert.deepEqual(await once(gateway, 'exit'), [0, null])
console.log(`The main job works in ${process.cwd()}`)
