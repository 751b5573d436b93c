// Builds each platform's service definition, which starts a program at login and restarts it if it exits.
import path from 'node:path';

export interface Program {
  workingDirectory: string;
  /** The executable, then its arguments. */
  argv: string[];
  home: string;
  user: string;
}

export interface ServiceFile {
  content: string;
  /** Shell commands that install it. */
  steps: string[];
}

/** `command` is the shell command that prints the file. */
type ServiceFileBuilder = (program: Program, command: string) => ServiceFile;

/** Escapes non-ASCII characters too, so that a shell's redirection cannot corrupt them. */
function escapeXml(text: string): string {
  return text.replace(/[&<>"']|[^ -~]/gu, (character) => `&#${character.codePointAt(0)};`);
}

/** Maps a path in Homebrew's versioned Node directory, which an upgrade removes, to its stable symlink under `opt`. */
export function toStablePath(file: string): string {
  return file.replace(/\/Cellar\/(node(?:@\d+)?)\/[^/]+\//, '/opt/$1/');
}

export function quotePosixArgument(argument: string): string {
  return /^[\w/.:,=@+-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", "'\\''")}'`;
}

/** Quotes `argument` for a Windows command line, where backslashes are special only before a quote. */
export function quoteWindowsArgument(argument: string): string {
  if (/^[\w\\/.:-]+$/.test(argument)) return argument;
  return `"${argument.replace(/(\\*)("|$)/g, (_all, slashes: string, quoteMark: string) => `${slashes}${slashes}${quoteMark && '\\"'}`)}"`;
}

const buildSystemdUnit: ServiceFileBuilder = ({ workingDirectory, argv }, command) => {
  const escapeSpecifiers = (text: string): string => text.replaceAll('%', '%%');
  // Variables are expanded in the arguments, but not in the executable's path.
  const quotedArguments = argv.map((argument, index) => {
    const escaped = escapeSpecifiers(argument).replace(/["\\]/g, '\\$&');
    return `"${index > 0 ? escaped.replaceAll('$', () => '$$') : escaped}"`;
  });
  return {
    content: `[Unit]
Description=Vaultwright MCP server
# Keep trying: the vault's volume may be mounted late.
StartLimitIntervalSec=0

[Service]
# The settings come from the .env in this directory.
WorkingDirectory=${escapeSpecifiers(workingDirectory).replace(/[\s\\]$/, '$&/')}
ExecStart=${quotedArguments.join(' ')}
Restart=on-failure
RestartSec=5
NoNewPrivileges=true

[Install]
WantedBy=default.target`,
    steps: [
      'mkdir -p ~/.config/systemd/user',
      `${command} > ~/.config/systemd/user/vaultwright.service`,
      'systemctl --user daemon-reload',
      'systemctl --user enable --now vaultwright',
      'loginctl enable-linger',
    ],
  };
};

const buildLaunchdAgent: ServiceFileBuilder = ({ workingDirectory, argv, home }, command) => ({
  content: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>vaultwright</string>
  <key>ProgramArguments</key>
  <array>
${argv.map((argument) => `    <string>${escapeXml(argument)}</string>`).join('\n')}
  </array>
  <key>WorkingDirectory</key>
  <string>${escapeXml(workingDirectory)}</string>
  <key>RunAtLoad</key>
  <true/>
  <key>KeepAlive</key>
  <true/>
  <key>StandardErrorPath</key>
  <string>${escapeXml(path.posix.join(home, 'Library/Logs/vaultwright.log'))}</string>
</dict>
</plist>`,
  steps: [
    'mkdir -p ~/Library/LaunchAgents',
    `${command} > ~/Library/LaunchAgents/vaultwright.plist`,
    'launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/vaultwright.plist',
  ],
});

/**
 * The XML declares no encoding, since shells save it in different ones. By default a task would stop after three days,
 * or on battery. `RestartOnFailure` does not detect a crashed process, so a trigger starts the task each minute unless
 * it is running.
 */
const buildWindowsTask: ServiceFileBuilder = (
  { workingDirectory, argv: [executable = '', ...rest], user },
  command,
) => ({
  content: `<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>Vaultwright MCP server</Description>
  </RegistrationInfo>
  <Triggers>
    <LogonTrigger>
      <UserId>${escapeXml(user)}</UserId>
    </LogonTrigger>
    <TimeTrigger>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
      <Repetition>
        <Interval>PT1M</Interval>
      </Repetition>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>${escapeXml(user)}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>${escapeXml(quoteWindowsArgument(executable))}</Command>
      <Arguments>${escapeXml(rest.map(quoteWindowsArgument).join(' '))}</Arguments>
      <WorkingDirectory>${escapeXml(workingDirectory)}</WorkingDirectory>
    </Exec>
  </Actions>
</Task>`,
  steps: [
    `${command} > vaultwright.xml`,
    'schtasks /Create /TN Vaultwright /XML vaultwright.xml /F',
    'schtasks /Run /TN Vaultwright',
  ],
});

export function buildServiceFile(platform: NodeJS.Platform, program: Program, command: string): ServiceFile {
  if (platform === 'win32') return buildWindowsTask(program, command);
  return platform === 'darwin' ? buildLaunchdAgent(program, command) : buildSystemdUnit(program, command);
}
