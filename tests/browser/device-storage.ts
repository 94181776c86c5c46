/** Returns the contents of localStorage and of every IndexedDB database as one JSON string. */
export const readDeviceStorage = (page) =>
  page.evaluate(async () => {
    const getResult = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const contents = [localStorage];
    for (const { name } of await indexedDB.databases()) {
      const database = await getResult(indexedDB.open(name));
      for (const store of database.objectStoreNames)
        contents.push(await getResult(database.transaction(store).objectStore(store).getAll()));
      database.close();
    }
    return JSON.stringify(contents);
  });
