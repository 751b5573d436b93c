import { expect, test } from 'vitest';
import { VaultError } from '../../lib/core/errors.ts';

test('VaultError matches an error of the same name, and a subclass matches only its own instances', () => {
  class SpecificError extends VaultError {}
  const errors = [
    new SpecificError('IO', ''),
    new VaultError('IO', ''),
    Object.assign(new Error(), { name: 'VaultError' }),
  ];
  expect(errors.map((error) => error instanceof VaultError)).toEqual([true, true, true]);
  expect(errors.map((error) => error instanceof SpecificError)).toEqual([true, false, false]);
});
