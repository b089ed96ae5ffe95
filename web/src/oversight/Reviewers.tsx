import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Report } from '../../../src/contract/oversight.ts'
import { catchesText, count, percent, timeSpan } from '../../../src/contract/oversight-words.ts'
import { useMayAudit } from '../api/session.ts'
import { Badge } from '../ui/Badge.tsx'
import { Section } from '../ui/Page.tsx'
import { Table } from '../ui/Table.tsx'
import { Legend, PaceChart, paceScale } from './charts.tsx'

export function Reviewers({ report }: { report: Report }): ReactNode {
  const seesAll = useMayAudit()
  if (report.reviewers.length === 0) return null
  const scale = paceScale(report)
  return (
    <Section
      title={seesAll ? 'Reviewers' : 'Your decisions'}
      description="A person's figures are shown only to them, to admins and to auditors. Times are medians."
      actions={
        <Legend
          series={[
            ['unhurried', 'Decisions'],
            ['fast', 'Too fast to have read'],
          ]}
        />
      }
    >
      <Table label="Reviewers">
        <thead>
          <tr>
            <th>Reviewer</th>
            <th>Pace over the period</th>
            {['Decisions', 'Approved', 'To decide', 'Card open', 'Drills caught'].map((heading) => (
              <th key={heading} className="numeric">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="nowrap">
          {report.reviewers.map((reviewer) => (
            <tr key={reviewer.name}>
              <th scope="row">
                {reviewer.name}{' '}
                {reviewer.warnings.length > 0 && (
                  <Badge tone="warn" icon={TriangleAlert}>
                    {reviewer.warnings.length}
                    <span className="visually-hidden"> warnings</span>
                  </Badge>
                )}
              </th>
              <td>
                <PaceChart report={report} reviewer={reviewer} scale={scale} />
              </td>
              <td className="numeric">{count(reviewer.decisions)}</td>
              <td className="numeric">{percent(reviewer.approval_rate)}</td>
              <td className="numeric">{timeSpan(reviewer.median_seconds)}</td>
              <td className="numeric">{timeSpan(reviewer.median_reading_seconds)}</td>
              <td className="numeric">{catchesText(reviewer.drills)}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  )
}
