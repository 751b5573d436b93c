// The entry point of the change card's page. It holds the state, and renders it after each event and action.
import { applyDocumentTheme, applyHostStyleVariables, type McpUiHostContext } from '@modelcontextprotocol/ext-apps';
import { applyPreview, checkStatus, undoChange, type ToolArguments } from './actions.ts';
import { app, canCallTools, parseToolResult, type ToolResult } from './host.ts';
import { describeError } from './messages.ts';
import { renderAction, renderCard, renderFailure, renderMessage, renderUpload } from './render.ts';
import { createInitialState, type ActionName, type CardState, type WriteResult } from './state.ts';

const ACTIONS: Record<ActionName, { label: string; run: typeof checkStatus }> = {
  apply: { label: 'Apply', run: applyPreview },
  undo: { label: 'Undo', run: undoChange },
  undoKeepingLater: { label: 'Undo what can be undone', run: undoChange },
  undoRest: { label: 'Undo the rest', run: undoChange },
  check: { label: 'Check again', run: checkStatus },
};
/** How long the button stays disabled after an action, so that a double tap cannot trigger the next action. */
const BUTTON_COOLDOWN_MS = 1000;

let toolArguments: ToolArguments | undefined;
let toolResult: ToolResult | undefined;
let state: CardState | undefined;
let isBusy = false;

function updateActionButton(): void {
  if (state?.upload) return;
  const currentState = state;
  // Apply repeats the call, so it needs the call's arguments.
  if (currentState?.action === undefined || (currentState.action === 'apply' && !toolArguments))
    return renderAction(undefined);
  const { label, run } = ACTIONS[currentState.action];
  renderAction({ label, isBusy, run: () => void runAction(run(currentState, toolArguments ?? {})) });
}

function setState(nextState: CardState): void {
  state = nextState;
  const { upload, report } = state;
  const openUploadLink = (): void => void app.openLink({ url: upload?.uploadUrl ?? '' }).catch(() => undefined);
  if (upload) return renderUpload(upload, report, app.getHostCapabilities()?.openLinks && openUploadLink);
  renderCard(state);
  updateActionButton();
}

async function runAction(pendingState: Promise<CardState>): Promise<void> {
  isBusy = true;
  updateActionButton();
  setState(await pendingState);
  await new Promise((resolve) => setTimeout(resolve, BUTTON_COOLDOWN_MS));
  isBusy = false;
  updateActionButton();
}

/** Renders the tool's result. The card has no button until the history has given the change's current state. */
async function showToolResult(): Promise<void> {
  if (toolResult === undefined) return;
  const response = parseToolResult<WriteResult>(toolResult);
  if (response.error) {
    if (response.error.code) return renderFailure(describeError(response.error, toolArguments?.path));
    return renderMessage('No result arrived. Ask your assistant whether the change was made.');
  }
  const initialState = createInitialState(response.result, response.data);
  if (initialState.upload || initialState.phase === 'unchanged' || !canCallTools()) return setState(initialState);
  const checkingState = { ...initialState, notice: { text: 'Checking…' } };
  setState(checkingState);
  const checkedState = await checkStatus(checkingState, toolArguments ?? {});
  if (state === checkingState) setState(checkedState);
}

function applyHostContext({ theme, styles }: McpUiHostContext = {}): void {
  if (theme) applyDocumentTheme(theme);
  if (styles?.variables) applyHostStyleVariables(styles.variables);
}

app.addEventListener('hostcontextchanged', applyHostContext);
app.addEventListener('toolcancelled', () => renderMessage('The call was cancelled.'));
app.addEventListener('toolinput', (input) => {
  toolArguments = input.arguments;
  void showToolResult();
});
app.addEventListener('toolresult', (result) => {
  toolResult = result;
  void showToolResult();
});
renderMessage('Working…');
void app.connect().then(() => applyHostContext(app.getHostContext()));
