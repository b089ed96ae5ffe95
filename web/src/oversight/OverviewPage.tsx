import { type ReactNode, useState } from 'react'
import type { Report } from '../../../src/contract/oversight.ts'
import { useGet } from '../api/queries.ts'
import { Loaded } from '../ui/Loaded.tsx'
import { Page } from '../ui/Page.tsx'
import { Segments } from '../ui/Segments.tsx'
import { Findings } from './Findings.tsx'
import { Tabs } from './Tabs.tsx'

const PERIODS = { '7d': '7 days', '30d': '30 days', '90d': '90 days', '365d': 'Year' }

export function OverviewPage(): ReactNode {
  const [since, setSince] = useState<keyof typeof PERIODS>('30d')
  const report = useGet<Report>('/v1/oversight', { since }, { keep: true })
  return (
    <Page
      title="Oversight"
      description="Whether a yes still means that someone read the request."
      actions={<Segments label="Period" options={PERIODS} value={since} onChange={setSince} />}
    >
      <Tabs current="overview" />
      <Loaded query={report}>{(data) => <Findings report={data} />}</Loaded>
    </Page>
  )
}
