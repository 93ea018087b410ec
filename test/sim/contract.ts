import { afterEach, beforeEach, describe } from 'vitest';
import { Client, type Subject } from './contract/client.ts';
import { defaultingContract } from './contract/defaulting.ts';
import { deletionContract } from './contract/deletion.ts';
import { kindsContract } from './contract/kinds.ts';
import { listContract } from './contract/lists.ts';
import { validationContract } from './contract/validation.ts';
import { watchContract } from './contract/watches.ts';
import { writeContract } from './contract/writes.ts';

/** What a controller can see of an API server. The embedded cluster and the real server must both pass all of it. */
export function apiServerContract(subject: () => Subject) {
  const api = new Client(subject);
  beforeEach(() => api.enterNewNamespace());
  afterEach(() => api.stopWatches());

  describe('writes', () => {
    writeContract(api);
  });
  describe('defaulting', () => {
    defaultingContract(api);
  });
  describe('validation', () => {
    validationContract(api);
  });
  describe('deletion', () => {
    deletionContract(api);
  });
  describe('lists', () => {
    listContract(api);
  });
  describe('watches', () => {
    watchContract(api);
  });
  describe('other kinds', () => {
    kindsContract(api);
  });
}
