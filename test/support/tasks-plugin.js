/** Returns the vault files that enable the Tasks plugin with `settings`. */
export function createTasksPluginFiles(settings = {}) {
  return {
    '.obsidian/community-plugins.json': ['obsidian-tasks-plugin'],
    '.obsidian/plugins/obsidian-tasks-plugin/data.json': settings,
  };
}

/** Builds the plugin's custom status settings. Each of `statuses` is `[symbol, type, nextStatusSymbol]`. */
export function createCustomStatusSettings(...statuses) {
  const customStatuses = statuses.map(([symbol, type, nextStatusSymbol = 'x']) => ({
    symbol,
    name: `Own ${symbol}`,
    type,
    nextStatusSymbol,
  }));
  return { statusSettings: { customStatuses } };
}
