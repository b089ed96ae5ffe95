import { type ReactNode, useState } from 'react'
import type { Report } from '../../../src/contract/oversight.ts'
import { count, percent, timeSpan } from '../../../src/contract/oversight-words.ts'
import { Text } from '../text/Text.tsx'
import { Section } from '../ui/Page.tsx'
import { Segments } from '../ui/Segments.tsx'
import { Table } from '../ui/Table.tsx'
import { SharesBar } from './charts.tsx'

const GROUPS = { tools: 'Tools', rules: 'Rules', agents: 'Agents' }
const COLUMNS = ['Calls', 'Asked', 'Unedited', 'Edited', 'Rejected', 'Expired', 'To decide', 'Disagreed']

export function Breakdown({ report }: { report: Report }): ReactNode {
  const [by, setBy] = useState<keyof typeof GROUPS>('tools')
  return (
    <Section
      title="Where requests come from"
      description="Shares are of those asked. Disagreed counts second reviews that would not have approved."
      actions={<Segments label="Group by" options={GROUPS} value={by} onChange={setBy} />}
    >
      <Table label={GROUPS[by]}>
        <thead>
          <tr>
            <th>Name</th>
            {COLUMNS.map((heading) => (
              <th key={heading} className="numeric">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {report[by].map((group) => {
            const { answered, disagreed } = group.second_reviews
            const cells = [
              ...[group.calls, group.asked].map(count),
              ...[group.approval_rate, group.edit_rate, group.rejection_rate, group.expiry_rate].map(percent),
              timeSpan(group.median_seconds),
              answered === 0 ? '–' : `${count(disagreed)} of ${count(answered)}`,
            ]
            return (
              <tr key={group.name}>
                <th scope="row" className="group-name">
                  <Text>{group.name}</Text>
                  <SharesBar counts={group} />
                </th>
                {cells.map((cell, column) => (
                  <td key={COLUMNS[column]} className="numeric nowrap">
                    {cell}
                  </td>
                ))}
              </tr>
            )
          })}
        </tbody>
      </Table>
    </Section>
  )
}
