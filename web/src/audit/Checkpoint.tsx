import { Download, ShieldCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CheckpointView } from '../../../src/contract/audit.ts'
import { useGet } from '../api/queries.ts'
import { download } from '../lib/download.ts'
import { formatCount } from '../lib/format.ts'
import { Button } from '../ui/Button.tsx'
import { Loaded } from '../ui/Loaded.tsx'
import { Ago } from '../ui/Time.tsx'

export function Checkpoint(): ReactNode {
  return (
    <Loaded query={useGet<CheckpointView>('/v1/audit/checkpoint')}>
      {({ size, root, signed_at, note, key, archived }) => (
        <div className="panel item padded">
          <div className="stack tight">
            <h2>
              <ShieldCheck className="inline-icon" /> Latest checkpoint
            </h2>
            <p className="muted small">
              Signed <Ago at={signed_at} /> over {formatCount(size)} {size === 1 ? 'entry' : 'entries'}
              {archived !== null && `, ${formatCount(archived)} archived`}. Check an export against it offline
              with <code>yesonce audit verify</code>.
            </p>
            <code className="muted">{root}</code>
          </div>
          <div className="row">
            <Button icon={Download} onClick={() => download('checkpoint.txt', note)}>
              Checkpoint
            </Button>
            <Button icon={Download} onClick={() => download('audit-key.txt', key)}>
              Public key
            </Button>
          </div>
        </div>
      )}
    </Loaded>
  )
}
