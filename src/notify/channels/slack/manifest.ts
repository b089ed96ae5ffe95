/** Slack's description of the app. With `requestUrl` clicks come as signed HTTP; without, by Socket Mode. */
export function slackManifest(requestUrl?: string): object {
  return {
    display_information: { name: 'yesonce', description: 'Approve or reject what AI agents ask to do.' },
    features: {
      app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: true },
      bot_user: { display_name: 'yesonce', always_online: false },
    },
    oauth_config: { scopes: { bot: ['chat:write', 'users:read', 'users:read.email'] } },
    settings: {
      interactivity: { is_enabled: true, request_url: requestUrl },
      socket_mode_enabled: requestUrl === undefined,
      org_deploy_enabled: false,
      token_rotation_enabled: false,
    },
  }
}
