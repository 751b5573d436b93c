export const PAGE_STYLE = `
:root {
  color-scheme: light dark;
  --page: #f4f2ed; --card: #fff; --text: #1d211f; --quiet: #5c635f; --line: #e0ddd5; --edge: #898e89;
  --accent: #1c6650; --on-accent: #fff; --tint: #edf6f1; --alarm: #a3261b; --alarm-tint: #fdf0ed;
  --caution: #714e00; --caution-tint: #fbf0d3;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #121514; --card: #1c201e; --text: #ebeeec; --quiet: #a2aaa5; --line: #323835; --edge: #6e7772;
    --accent: #7fd1b0; --on-accent: #0c211a; --tint: #1e2e28; --alarm: #ffa99d; --alarm-tint: #38211e;
    --caution: #eccb7c; --caution-tint: #382f18;
  }
}
* { box-sizing: border-box; }
body {
  max-width: 30rem; margin: 0 auto; padding: clamp(1rem, 7vh - 2rem, 4rem) 0.875rem 1.5rem;
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 1rem/1.45 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
header { display: flex; gap: 0.45rem; align-items: center; justify-content: center; margin-bottom: 1rem; font-weight: 600; }
header svg { width: 1.5rem; color: var(--accent); }
svg { fill: none; stroke: currentColor; stroke-width: 1.75; stroke-linecap: round; stroke-linejoin: round; }
main {
  padding: clamp(1.25rem, 5vw, 2rem); border: 1px solid var(--line); border-radius: 1rem;
  background: var(--card); box-shadow: 0 0.5rem 2rem -1rem #0003;
}
h1 { margin: 0; font-size: 1.4rem; font-weight: 650; line-height: 1.2; letter-spacing: -0.015em; text-wrap: balance; }
p { margin: 0.75rem 0 0; }
a { color: var(--accent); }
code { padding: 0.1em 0.3em; border-radius: 0.3em; background: var(--page); font: 0.9em ui-monospace, Menlo, Consolas, monospace; }
small, .quiet { color: var(--quiet); font-size: 0.875rem; }
.detail { margin-top: 1rem; padding-top: 1rem; border-top: 1px solid var(--line); }
.command { white-space: nowrap; }
dl { display: grid; grid-template-columns: auto 1fr; margin: 1rem 0 0; border-top: 1px solid var(--line); }
dt, dd { padding: 0.55rem 0; border-bottom: 1px solid var(--line); line-height: 1.5rem; }
dt { padding-right: 1rem; color: var(--quiet); font-size: 0.875rem; white-space: nowrap; }
dd { min-width: 0; margin: 0; overflow: hidden; font-weight: 600; }
dd small { display: block; font-weight: 400; line-height: 1.3; }
.sign {
  display: block; width: 2.75rem; height: 2.75rem; margin-bottom: 1rem; padding: 0.6rem; border-radius: 50%;
  background: var(--caution-tint); color: var(--caution);
}
.sign.done, .sign.onward { background: var(--tint); color: var(--accent); }
.sign.stopped { background: var(--alarm-tint); color: var(--alarm); }
.address { display: block; padding: 0.7rem 0.8rem; border-radius: 0.6rem; user-select: all; }
.badge {
  display: inline-block; padding: 0.1em 0.6em; line-height: 1.4; border-radius: 1em; vertical-align: 0.1em;
  background: var(--caution-tint); color: var(--caution); font-size: 0.75rem; font-weight: 500;
}
dd bdi { margin-right: 0.25rem; }
fieldset { min-width: 0; margin: 1rem 0 0; padding: 0; border: 0; }
legend, .label { display: block; padding: 0; font-size: 0.875rem; font-weight: 600; }
.label { margin-top: 1rem; }
.choice {
  display: flex; gap: 0.7rem; margin-top: 0.4rem; padding: 0.55rem 0.8rem;
  border: 1px solid var(--line); border-radius: 0.6rem; cursor: pointer;
}
.choice:has(:checked) { border-color: var(--accent); background: var(--tint); }
.choice input { flex: none; width: 1.1rem; height: 1.1rem; margin: 0.18rem 0 0; accent-color: var(--accent); }
.choice b { display: block; font-weight: 500; }
.choice small { display: block; }
#password {
  width: 100%; height: 2.875rem; margin-top: 0.4rem; padding: 0 0.8rem;
  border: 1px solid var(--edge); border-radius: 0.6rem; background: var(--card); color: inherit; font: inherit;
}
#password[aria-invalid] { border-color: var(--alarm); outline-color: var(--alarm); }
#hint, #problem { margin-top: 0.45rem; }
#problem { padding: 0.5rem 0.8rem; border-radius: 0.6rem; background: var(--alarm-tint); color: var(--alarm); font-size: 0.875rem; }
#file { width: 100%; margin-top: 0.4rem; padding: 0.8rem; border: 1px dashed var(--edge); border-radius: 0.6rem; font: inherit; }
#file::file-selector-button {
  display: block; width: 100%; min-height: 2.875rem; margin-bottom: 0.5rem; border: 0; border-radius: 0.4rem;
  background: var(--tint); color: var(--accent); font: inherit; font-weight: 600; cursor: pointer;
}
.actions { display: flex; gap: 0.6rem; margin-top: 1.25rem; }
.button {
  flex: 1; min-height: 2.875rem; padding: 0.65rem 1rem; border: 1px solid var(--edge); border-radius: 0.6rem;
  background: none; color: inherit; font: inherit; font-weight: 600; text-align: center; text-decoration: none; cursor: pointer;
  overflow-wrap: normal;
}
.button.main { flex: 2; border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
.button:hover { opacity: 0.88; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
#password:focus-visible { outline-offset: -1px; }
`;
