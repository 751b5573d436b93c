// The environment that a template sees. `runGuest` is serialized and runs inside QuickJS, so it must reference nothing
// outside its body.
import type Moment from 'moment';
import type { TemplateJob, SandboxRequest } from './sandbox.ts';
import type { createUrlApi } from './url-api.ts';

type Callback = (...values: unknown[]) => unknown;
type Labels = unknown[] | ((item: unknown) => unknown);
type File = Record<string, unknown>;
type Suggestion = [
  labels: Labels,
  items: unknown[],
  mustAnswer?: boolean,
  text?: string,
  limit?: number,
  defaultValue?: unknown,
];

/** `host` takes and returns JSON. It is the sandbox's only channel, and treats every request as untrusted. */
export function runGuest(
  host: (request: string) => string,
  job: TemplateJob,
  createUrlClasses: typeof createUrlApi,
): void {
  const PLACEHOLDER = 'vW7qTpl0Zx';
  const MAX_INCLUDE_DEPTH = 10;
  const { parse, stringify } = JSON;
  const callHost = (...request: SandboxRequest): unknown => parse(host(stringify(request)));
  const throwError = (message: string): never => {
    throw new Error(message);
  };

  /** The stub makes the host end the run, so that the template's own `catch` cannot hide a missing API. */
  const createMissingStub = (name: string) => (): never => callHost('missing', name) as never;
  const defineMissing = <Target extends object>(target: Target, prefix: string, names: string): Target => {
    for (const name of names.split(' ')) {
      const setValue = (value: unknown): unknown => Object.defineProperty(target, name, { value, writable: true });
      Object.defineProperty(target, name, { get: createMissingStub(prefix + name), set: setValue, configurable: true });
    }
    return target;
  };
  const restrictProperties = <Target extends object>(target: Target, prefix: string): Target =>
    new Proxy(target, {
      get: (object, name) =>
        typeof name === 'symbol' || name in object ? object[name as never] : createMissingStub(prefix + name)(),
    });

  // The clock is frozen and `Math.random` is seeded, so that applying a preview yields the same text.
  const RealDate = Date;
  // Engines differ in the date formats that they parse, and Obsidian uses V8.
  const parseDate = (text: unknown): number => Number(callHost('date', String(text)));
  globalThis.Date = new Proxy(RealDate, {
    apply: () => String(new Date()),
    construct(target, args: unknown[], newTarget) {
      const time = typeof args[0] === 'string' ? parseDate(args[0]) : args.length > 0 ? args[0] : job.now;
      return Reflect.construct(target, args.length > 1 ? args : [time], newTarget) as Date;
    },
  });
  Object.assign(RealDate, { now: () => job.now, parse: parseDate });
  let randomCount = 0;
  Math.random = () => callHost('random', `${job.seed}.${randomCount++}`) as number;

  const modules: Record<string, { exports: unknown }> = {};
  const loadModule = (name: string): unknown => {
    const moduleName = name.replace(/^\.+\//, '');
    if (modules[moduleName]) return modules[moduleName].exports;
    const source = (callHost('library', moduleName) as string | null) ?? throwError(`There is no ${moduleName}`);
    const module = (modules[moduleName] = { exports: {} });
    // oxlint-disable-next-line no-implied-eval
    (new Function('module', 'exports', 'require', source) as Callback)(module, module.exports, loadModule);
    return module.exports;
  };
  const moment = loadModule('moment') as typeof Moment;
  moment.updateLocale(moment.locale(job.locale), { week: job.week });

  class Notice {}
  const setTimeout = (callback: Callback): void => void Promise.resolve().then(callback);
  const console = new Proxy({}, { get: () => () => {} });
  Object.assign(globalThis, { moment, Notice, console, setTimeout, sleep: async () => {}, window: globalThis });
  const structuredClone = (value: unknown): unknown =>
    (loadModule('deserialize.js') as { deserialize: Callback }).deserialize(
      (loadModule('serialize.js') as { serialize: Callback }).serialize(value),
    );
  Object.assign(globalThis, { structuredClone }, createUrlClasses(callHost));
  defineMissing(
    globalThis,
    '',
    'app require process Buffer fetch request requestUrl XMLHttpRequest WebSocket navigator',
  );
  defineMissing(globalThis, '', 'document activeDocument activeWindow localStorage crypto Intl DataviewAPI customJS');
  defineMissing(RealDate.prototype, '', 'toLocaleString toLocaleDateString toLocaleTimeString');
  defineMissing(Number.prototype, '', 'toLocaleString');
  defineMissing(String.prototype, '', 'localeCompare');
  // Obsidian adds these methods to strings and arrays.
  const defineMethod = (
    prototype: object,
    name: string,
    method: (receiver: unknown[], value: unknown) => unknown,
  ): unknown => {
    function value(this: unknown[], argument: unknown): unknown {
      return method(this, argument);
    }
    return Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  };
  for (const { prototype } of [String, Array])
    defineMethod(prototype, 'contains', (receiver, value) => receiver.includes(value));
  defineMethod(Array.prototype, 'first', (receiver) => receiver[0]);
  defineMethod(Array.prototype, 'last', (receiver) => receiver.at(-1));

  let path = job.notePath;
  const getFileName = (fullPath: string): string => fullPath.slice(fullPath.lastIndexOf('/') + 1);
  const getDirectory = (fullPath: string): string => fullPath.slice(0, Math.max(fullPath.lastIndexOf('/'), 0));
  const getTitle = (fullPath: string): string => getFileName(fullPath).replace(/\.[^.]*$/, '');
  const normalizePath = (rawPath: string): string => rawPath.split(/[/\\]/).filter(Boolean).join('/');
  const normalizeObsidianPath = (rawPath: string): string =>
    (normalizePath(rawPath) || '/').replace(/[\u00a0\u202f]/g, ' ').normalize();
  const createFileObject = (path: string): File => {
    const [name, basename, directory] = [getFileName(path), getTitle(path), getDirectory(path)];
    const parent = defineMissing(
      { path: directory || '/', name: getFileName(directory) },
      'folder.',
      'children parent vault',
    );
    return defineMissing(
      { path, name, basename, extension: name.slice(basename.length + 1), parent },
      'file.',
      'stat vault',
    );
  };
  const target = createFileObject(path);
  const moveNote = (to: string, name = getFileName(to)): string => {
    callHost('name', name);
    if (/[\\/:]/.test(name) || /(?:^|\/)\./.test(normalizePath(`${to}.md`)))
      throwError(`${to}.md is not a valid note path`);
    callHost('move', (path = normalizePath(`${to}.md`)));
    Object.assign(target, createFileObject(path));
    return '';
  };
  const findFile = (name: string): File | null => {
    if ([path, getFileName(path)].some((candidate) => candidate === name || candidate === `${name}.md`)) return target;
    const resolvedPath = callHost('find', name) as string | null;
    return resolvedPath === null ? null : createFileObject(resolvedPath);
  };

  const parseReferenceDate = (reference?: string, format?: string): Moment.Moment => {
    const date = moment(reference, format);
    return reference && !date.isValid() ? throwError(`${stringify(reference)} is not a date in that format`) : date;
  };
  const formatDate = (
    format = 'YYYY-MM-DD',
    offset?: number | string,
    reference?: string,
    referenceFormat?: string,
  ): string => {
    const duration = typeof offset === 'number' ? moment.duration(offset, 'days') : moment.duration(offset);
    return parseReferenceDate(reference, referenceFormat).add(duration).format(format);
  };
  const formatFileDate = (format = 'YYYY-MM-DD HH:mm'): string => formatDate(format);
  const chooseItems = (
    kind: 'one' | 'several',
    [labels, items, mustAnswer, text, , defaultValue]: Suggestion,
  ): unknown[] => {
    const displayedLabels = items.map((item, index) =>
      String(typeof labels === 'function' ? labels(item) : labels[index]),
    );
    const selectedIndexes = callHost(
      kind,
      String(text ?? ''),
      displayedLabels[items.indexOf(defaultValue)] ?? '',
      ...displayedLabels,
    ) as number[];
    return mustAnswer && selectedIndexes.length === 0
      ? throwError('The prompt was cancelled')
      : selectedIndexes.map((index) => items[index]);
  };

  // The note to include may be hidden, so Obsidian would not necessarily throw these errors.
  const missingNoteErrors = new Set<unknown>();
  const throwMissingNote = (link: string): never => {
    const error = new Error(`There is no note ${link} to include`);
    missingNoteErrors.add(error);
    throw error;
  };

  let depth = 0;
  const hooks: Callback[] = [];
  const tp = {
    date: {
      now: formatDate,
      tomorrow: (format?: string) => formatDate(format, 1),
      yesterday: (format?: string) => formatDate(format, -1),
      weekday: (format = 'YYYY-MM-DD', day: number, reference?: string, referenceFormat?: string) =>
        parseReferenceDate(reference, referenceFormat).weekday(day).format(format),
    },
    file: {
      title: getTitle(path),
      content: job.note.content,
      tags: job.note.tags,
      creation_date: formatFileDate,
      last_modified_date: formatFileDate,
      cursor: () => '',
      selection: () => '',
      cursor_append: createMissingStub('tp.file.cursor_append'),
      create_new: createMissingStub('tp.file.create_new'),
      folder: (isFullPath = false) => (isFullPath ? getDirectory(path) || '/' : getFileName(getDirectory(path))),
      path: (relative = false) => (relative ? path : createMissingStub('the absolute tp.file.path')()),
      exists: async (rawPath: string) => normalizePath(rawPath) === path || callHost('exists', normalizePath(rawPath)),
      find_tfile: findFile,
      rename: async (title?: string) =>
        moveNote(`${getDirectory(path)}/${title}`, title ?? throwError('A name is missing')),
      move: async (to: string, file: File = target) =>
        file === target ? moveNote(to) : createMissingStub('to move another file')(),
      async include(linkOrFile: string | File) {
        const link = typeof linkOrFile === 'string' ? linkOrFile : `[[/${String(linkOrFile.path)}]]`;
        const name = /^\[\[(.*)\]\]$/.exec(link)?.[1] ?? throwError('An include takes a [[link]] or a file');
        const includeSource = (callHost('include', name) as string[] | null) ?? throwMissingNote(link);
        if (depth >= MAX_INCLUDE_DEPTH) throwError(`Includes go over ${MAX_INCLUDE_DEPTH} deep`);
        depth++;
        return expandTemplate(callHost('section', ...includeSource) as string).finally(() => depth--);
      },
    },
    frontmatter: job.note.frontmatter,
    config: { template_file: createFileObject(job.templatePath), target_file: target, run_mode: job.runMode },
    system: {
      clipboard: createMissingStub('the clipboard'),
      prompt: async (question?: string, defaultValue?: string) =>
        callHost('text', String(question ?? ''), String(defaultValue ?? '')),
      suggester: async (...args: Suggestion) => [...chooseItems('one', args), null][0],
      multi_suggester: async (...args: Suggestion) => chooseItems('several', args),
    },
    hooks: { on_all_templates_executed: (hook: Callback) => void hooks.push(hook) },
    obsidian: restrictProperties({ moment, Notice, normalizePath: normalizeObsidianPath }, 'tp.obsidian.'),
    user: restrictProperties({}, 'the user script tp.user.'),
    web: restrictProperties({}, 'the network, for tp.web.'),
  };
  defineMissing(tp, 'tp.', 'app');
  defineMissing(tp.config, 'tp.config.', 'active_file');

  const AsyncFunction = (async () => {}).constructor as new (...source: string[]) => Callback;
  async function expandTemplate(template: string): Promise<string> {
    const script = (callHost('compile', template) as string | null) ?? throwError('A tag is not closed');
    const deferredValues: unknown[] = [];
    const deferValues = (...values: unknown[]): string => (deferredValues.push(...values), PLACEHOLDER);
    const body = `let tR = '', $mark;\n${script}\nreturn { $text: tR };`;
    const result = await new AsyncFunction('tp', '$hold', body)(tp, deferValues);
    if (typeof result === 'string' && !result.includes(PLACEHOLDER)) return result;
    const text = (result as { $text?: string } | undefined)?.$text ?? throwError('It returned before its end');
    const values = (await Promise.all(deferredValues)).reverse();
    return text.replaceAll(PLACEHOLDER, () => String(values.pop()));
  }

  expandTemplate(job.source)
    .then(async (text) => {
      for (const hook of hooks) await hook();
      callHost('done', text);
    })
    .catch((error: unknown) => callHost(missingNoteErrors.has(error) ? 'aborted' : 'failed', String(error)));
}
