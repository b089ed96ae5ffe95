import { rmSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { freePort } from '../rig/processes.ts'
import { startDemo } from './demo.ts'

const { month } = parseArgs({ options: { month: { type: 'boolean' } } }).values
const port = await freePort(7400)
const folder = `.demo/${port}`
rmSync(folder, { recursive: true, force: true })
console.log('\nA support agent works through two tickets. Every call goes through the gateway.\n')
const prepare = month ? (await import('./month.ts')).loadMonth : undefined
const demo = await startDemo({ folder, port, say: console.log, prepare })
const oversight = month
  ? `Simulated history is loaded. As omar, open ${demo.url}/oversight\n  or run: node dist/yesonce.js report --month --config ${demo.config}`
  : 'To see what the Oversight page finds in a simulated month: npm start -- --month'
const interrupted = new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve))

const [omar, ines, dana, token] = await Promise.all([
  ...['omar', 'ines', 'dana'].map((name) => demo.yesonce('invite', name)),
  demo.yesonce('token', 'create', 'omar'),
])
console.log(`
Two calls wait. Sign in to decide them; a browser holds one person at a time.

  omar  finance  ${omar}
  ines  finance  ${ines}
  dana  support  ${dana}

The refund needs omar and ines, and the mail needs dana. Or decide in another terminal, as omar:

  export YESONCE_URL=${demo.url} YESONCE_TOKEN=${token}
  node dist/yesonce.js inbox
  node dist/yesonce.js approve ${demo.story.largeRefund.action_id}

The record: node dist/yesonce.js audit export --config ${demo.config}
${oversight}
Ctrl-C stops the demo.
`)
await interrupted
await demo.stop()
