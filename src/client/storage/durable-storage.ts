/**
 * IndexedDB storage for data that exists only on this device: drafts, uploads and requests that the server has not
 * confirmed.
 */
import { openDB, type IDBPDatabase } from "idb";
import { showToast } from "../core/toast-store";
import type { DurableValues } from "./stored-types";

const DATABASE_NAME = "spchat";
const STORE_NAME = "entries";

const isOutdatedKey = (key: string) => /^(draft|outbox|owed|stop|upload):/.test(key);

/** Converts between an in-memory type and its stored type, so that renaming a field cannot change the format. */
export interface StorageMapper<Value, StoredValue> {
  toStored: (value: Value) => StoredValue;
  fromStored: (storedValue: StoredValue) => Value;
}

/**
 * The fields that both `Value` and `StoredValue` declare. Reading a field that was renamed in `Value` is a compile
 * error, even if the field is optional.
 */
export type SharedFields<Value, StoredValue> = Pick<StoredValue, keyof Value & keyof StoredValue>;

export interface DurableStorage<Value> {
  /** Resolves with the entries in key order, or with none if the storage fails. */
  readAll(): Promise<[key: string, value: Value][]>;
  /** Returns true if another tab has deleted `key`, which this tab must have written or read earlier. */
  wasDeleted(key: string): Promise<boolean>;
  /**
   * Stores `value` under `key`, or deletes `key` if `value` is undefined. Never rejects: on failure, reports the error
   * to the user and resolves with false.
   */
  write(key: string, value: Value | undefined): Promise<boolean>;
  onChangeInOtherTab(listener: (key: string, value: Value | undefined) => void): void;
}

let connectionPromise: Promise<IDBPDatabase> | undefined;
let isCleared = false;
/** Keys whose last write is pending or has failed, so that their value is in this tab's memory only. */
const unsavedKeys = new Set<string>();
/** Keys whose last write has failed. Consecutive failures of a key are reported once. */
const failedKeys = new Set<string>();

async function openDatabase(): Promise<IDBPDatabase> {
  const database = await openDB(DATABASE_NAME, 1, {
    upgrade: (newDatabase) => newDatabase.createObjectStore(STORE_NAME),
  });
  const keys = [...Object.keys(localStorage), ...(await database.getAllKeys(STORE_NAME)).map(String)];
  // If `migrateStorage` fails, the outdated values remain stored and the next page load retries the migration.
  if (keys.some(isOutdatedKey))
    await import("./migrate-storage")
      .then(({ migrateStorage }) => migrateStorage(database, STORE_NAME, isOutdatedKey))
      .catch(reportStorageError);
  return database;
}

/**
 * Runs `operation` on the database, in call order. Reconnects and retries once on failure, since iOS closes IndexedDB
 * connections in the background.
 */
async function withDatabase<Result>(operation: (database: IDBPDatabase) => Promise<Result>): Promise<Result> {
  connectionPromise ??= openDatabase();
  const usedConnection = connectionPromise;
  try {
    return await operation(await usedConnection);
  } catch {
    if (connectionPromise === usedConnection) connectionPromise = openDatabase();
    return operation(await connectionPromise);
  }
}

async function writeEntry(database: IDBPDatabase, key: string, value: unknown): Promise<void> {
  const transaction = database.transaction(STORE_NAME, "readwrite");
  const request = value === undefined || isCleared ? transaction.store.delete(key) : transaction.store.put(value, key);
  // Commits `transaction` explicitly, because an automatic commit occurs in a later task, which never runs if the page
  // is unloading.
  transaction.commit();
  await Promise.all([request, transaction.done]);
}

function reportStorageError(error: unknown): void {
  console.warn(error);
  const name = error instanceof Error ? error.name : String(error);
  showToast(`This device's storage failed (${name}). Keep the page open until your message is sent.`);
}

async function writeEntryOrReportError(storageKey: string, value: unknown): Promise<boolean> {
  if (value !== undefined) unsavedKeys.add(storageKey);
  try {
    await withDatabase((database) => writeEntry(database, storageKey, value));
    unsavedKeys.delete(storageKey);
    failedKeys.delete(storageKey);
    return true;
  } catch (error) {
    if (value === undefined) return false;
    if (!failedKeys.has(storageKey)) reportStorageError(error);
    failedKeys.add(storageKey);
    return false;
  }
}

export function createDurableStorage<Prefix extends keyof DurableValues, Value>(
  prefix: Prefix,
  { toStored, fromStored }: StorageMapper<Value, DurableValues[Prefix]>,
): DurableStorage<Value> {
  const getStorageKey = (key: string) => `${prefix}:${key}`;
  /** Created in `onChangeInOtherTab`, because this module is also evaluated on the server. */
  let channel: BroadcastChannel | undefined;

  return {
    async readAll() {
      const range = IDBKeyRange.bound(getStorageKey(""), getStorageKey("\uffff"));
      try {
        const [keys, values] = await withDatabase((database) => {
          const { store } = database.transaction(STORE_NAME);
          return Promise.all([store.getAllKeys(range), store.getAll(range)]);
        });
        return keys.map((key, index) => [String(key).slice(prefix.length + 1), fromStored(values[index])]);
      } catch (error) {
        reportStorageError(error);
        return [];
      }
    },

    async wasDeleted(key) {
      // An unsaved key is absent from the database although no tab has deleted it.
      if (unsavedKeys.has(getStorageKey(key))) return false;
      return withDatabase((database) => database.count(STORE_NAME, getStorageKey(key))).then(
        (keyCount) => keyCount === 0,
        () => false,
      );
    },

    write(key, value) {
      const storedValue = value && toStored(value);
      channel?.postMessage([key, storedValue]);
      return writeEntryOrReportError(getStorageKey(key), storedValue);
    },

    onChangeInOtherTab(listener) {
      channel = new BroadcastChannel(prefix);
      channel.onmessage = ({ data: [key, storedValue] }: MessageEvent<[string, DurableValues[Prefix] | undefined]>) =>
        listener(key, storedValue && fromStored(storedValue));
    },
  };
}

/** Deletes every entry, and ignores this page's later writes. */
export async function clearDurableStorage(): Promise<void> {
  isCleared = true;
  await withDatabase((database) => database.clear(STORE_NAME)).catch(reportStorageError);
}
