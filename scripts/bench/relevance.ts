// Scores search relevance on a directory that contains `vault/` and the labelled `questions.json`.
import fs from 'node:fs';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import * as z from 'zod';
import { call } from '../launch.ts';

const QUESTIONS_SCHEMA = z
  .array(
    z.object({
      query: z.string(),
      also: z.array(z.string()).optional(),
      /** The paths of the relevant notes. */
      expected: z.array(z.string()),
      answer: z.string().optional(),
    }),
  )
  .min(1);

type Question = z.output<typeof QUESTIONS_SCHEMA>[number];

interface SearchResult {
  items: { path: string; matches: { text: string }[] }[];
}

const MIN_TYPO_WORD_LENGTH = 6;

/** Adds one typo to the longest word. `questionIndex` selects the offset, and a deletion or a transposition. */
function insertTypo(query: string, questionIndex: number): string {
  const [word = ''] = (query.match(/\p{L}+/gu) ?? []).toSorted((first, second) => second.length - first.length);
  if (word.length < MIN_TYPO_WORD_LENGTH) return query;
  const offset = 1 + (questionIndex % (word.length - 2));
  const replacement = questionIndex % 2 === 0 ? word.charAt(offset + 1) : word.charAt(offset + 1) + word.charAt(offset);
  return query.replace(word, word.slice(0, offset) + replacement + word.slice(offset + 2));
}

async function computeScores(
  client: Client,
  questions: readonly Question[],
): Promise<{ mrr: number; answerRate: number }> {
  let reciprocalRanks = 0;
  let answerCount = 0;
  for (const { query, also, expected, answer } of questions) {
    const { items } = await call<SearchResult>(client, 'obsidian_search', { query, also });
    const rank = items.findIndex(({ path }) => expected.includes(path)) + 1;
    if (rank > 0) reciprocalRanks += 1 / rank;
    const lines = items.filter(({ path }) => expected.includes(path)).flatMap(({ matches }) => matches);
    if (answer && lines.some(({ text }) => text.toLowerCase().includes(answer.toLowerCase()))) answerCount++;
  }
  return {
    mrr: reciprocalRanks / questions.length,
    answerRate: answerCount / questions.filter(({ answer }) => answer).length,
  };
}

export async function scoreQuestions(client: Client, file: string): Promise<void> {
  const questions = QUESTIONS_SCHEMA.parse(JSON.parse(fs.readFileSync(file, 'utf8')));
  const { mrr, answerRate } = await computeScores(client, questions);
  const mistypedQuestions = questions.map((question, questionIndex) => ({
    ...question,
    query: insertTypo(question.query, questionIndex),
  }));
  const typoScores = await computeScores(client, mistypedQuestions);
  const answerRateText = Number.isNaN(answerRate) ? '' : `, answer shown ${answerRate.toFixed(3)}`;
  console.log(
    `  ${questions.length} questions: MRR ${mrr.toFixed(3)}, with a typo ${typoScores.mrr.toFixed(3)}${answerRateText}`,
  );
}
