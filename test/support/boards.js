// Builds Kanban boards, and the settings of the plugins that affect tasks.

const FENCE = '```';

/** The first line of `lanes` is line 5. */
export function buildBoard(lanes, settings = {}) {
  return `---\nkanban-plugin: board\n---\n\n${lanes}\n%% kanban:settings\n${FENCE}\n${JSON.stringify(settings)}\n${FENCE}\n%%`;
}

/** Returns the files that enable each plugin in `settingsById` with its settings. */
export function enablePlugins(settingsById) {
  const dataFiles = Object.entries(settingsById).map(([id, settings]) => [
    `.obsidian/plugins/${id}/data.json`,
    settings,
  ]);
  return { '.obsidian/community-plugins.json': Object.keys(settingsById), ...Object.fromEntries(dataFiles) };
}
