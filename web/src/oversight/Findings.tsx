import { ChartNoAxesColumn, FlaskConical } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Report } from '../../../src/contract/oversight.ts'
import { count, intervalText, percent, SIMULATED, timeSpan } from '../../../src/contract/oversight-words.ts'
import { Callout } from '../ui/Callout.tsx'
import { Empty } from '../ui/Empty.tsx'
import { Section } from '../ui/Page.tsx'
import { Stat, Stats } from '../ui/Stats.tsx'
import { Breakdown } from './Breakdown.tsx'
import { RequestsChart } from './charts.tsx'
import { Drills } from './Drills.tsx'
import { Reviewers } from './Reviewers.tsx'
import { Warnings } from './Warnings.tsx'

/** `children` come straight after the headline figures. */
export function Findings({ report, children }: { report: Report; children?: ReactNode }): ReactNode {
  const { overall, drills } = report
  if (overall.calls === 0 && report.reviewers.length === 0) {
    return (
      <>
        <div className="panel">
          <Empty icon={ChartNoAxesColumn} title="No calls in this period">
            Figures appear here as requests are decided.
          </Empty>
        </div>
        {children}
        <Drills drills={drills} />
      </>
    )
  }
  return (
    <>
      {report.simulated && <Callout tone="accent" icon={FlaskConical} title={SIMULATED} />}
      <Stats>
        <Stat label="Put to people" value={count(overall.asked)} note={`of ${count(overall.calls)} calls`} />
        <Stat
          label="Approved unedited"
          value={percent(overall.approval_rate)}
          note={`${count(overall.edited)} edited, ${count(overall.rejected)} rejected`}
        />
        <Stat
          label="Median time to decide"
          value={timeSpan(overall.median_seconds)}
          note={
            overall.median_reading_seconds !== null &&
            `${timeSpan(overall.median_reading_seconds)} with the card open`
          }
        />
        <Stat
          label="Drills caught"
          value={percent(drills.catch_rate)}
          note={
            drills.interval
              ? `likely ${intervalText(drills)}`
              : drills.enabled
                ? 'none decided yet'
                : 'drills are off'
          }
        />
      </Stats>
      {children}
      <Warnings report={report} />
      <Section
        title="Requests a day"
        description="What became of the calls that were put to people. Days are UTC."
      >
        <RequestsChart report={report} />
      </Section>
      <Reviewers report={report} />
      <Drills drills={drills} />
      <Breakdown report={report} />
    </>
  )
}
