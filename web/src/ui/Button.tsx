import type { LucideIcon } from 'lucide-react'
import type { ComponentProps, ReactNode } from 'react'

interface Props extends ComponentProps<'button'> {
  variant?: 'plain' | 'primary' | 'danger' | 'quiet'
  icon?: LucideIcon
  large?: boolean
}

export function Button({ variant = 'plain', icon: Icon, large, children, ...rest }: Props): ReactNode {
  return (
    <button type="button" className={`button ${variant}${large ? ' large' : ''}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  )
}
