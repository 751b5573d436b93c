// Preloaded into the server process to set its clock to RECORDED_AT, the time of a recording.
const SystemDate = Date;
const offsetMs = SystemDate.parse(process.env.RECORDED_AT ?? '') - SystemDate.now();
const getCurrentTime = (): number => SystemDate.now() + offsetMs;

globalThis.Date = new Proxy(SystemDate, {
  construct: (target, constructorArguments, subclass) =>
    Reflect.construct(
      target,
      constructorArguments.length === 0 ? [getCurrentTime()] : constructorArguments,
      subclass,
    ) as Date,
  get: (target, key): unknown => (key === 'now' ? getCurrentTime : Reflect.get(target, key)),
});
