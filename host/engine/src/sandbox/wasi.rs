//! Inert stand-ins for WASI, so that components built for `wasm32-wasip2` run and learn nothing.
//!
//! Every function answers with the emptiest value of its type: no variable, no folder, time zero, and an error
//! wherever one is allowed. Only writing succeeds, into the pack's log, so that a panic shows its message.

use std::borrow::Cow;

use assay_model::say;
use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{Component, Linker, Resource, ResourceType, Type, Val};
use wasmtime::{AsContextMut, Result, StoreContextMut, bail, format_err};

use super::Guest;
use crate::limits::LOG_BYTES;

/// More than any seed needs.
const RANDOM_BYTES: u64 = 4096;

pub(super) fn with_inert_stubs<'a>(base: &'a Linker<Guest>, component: &Component) -> Result<Cow<'a, Linker<Guest>>> {
    let (engine, component_type) = (base.engine(), component.component_type());
    let mut linker = Cow::Borrowed(base);
    for (interface, import) in component_type.imports(engine).filter(|(name, _)| name.starts_with("wasi:")) {
        let ComponentItem::ComponentInstance(items) = import.ty else { continue };
        let mut instance = linker.to_mut().instance(interface)?;
        for (name, item) in items.exports(engine) {
            match item.ty {
                ComponentItem::Resource(_) => instance.resource(name, ResourceType::host::<()>(), |_, _| Ok(()))?,
                ComponentItem::ComponentFunc(_) => {
                    let function = name.to_owned();
                    instance.func_new(name, move |store, signature, arguments, results| {
                        answer(store, &function, &signature, arguments, results)
                    })?;
                }
                _ => {}
            }
        }
    }
    Ok(linker)
}

fn answer(
    mut store: StoreContextMut<'_, Guest>,
    function: &str,
    signature: &ComponentFunc,
    arguments: &[Val],
    results: &mut [Val],
) -> Result<()> {
    for argument in arguments {
        if let Val::Resource(handle) = argument {
            handle.resource_drop(&mut store)?;
        }
    }
    let is_write = function.starts_with("[method]output-stream.");
    if let (true, [_, Val::List(bytes)]) = (is_write, arguments) {
        let bytes: Vec<u8> =
            bytes.iter().filter_map(|byte| if let Val::U8(byte) = byte { Some(*byte) } else { None }).collect();
        store.data_mut().append_log(&bytes);
    }
    if function.starts_with("exit") {
        bail!("{}", say!("it called `exit`", "llamó a `exit`"));
    }
    for (result, kind) in results.iter_mut().zip(signature.results()) {
        *result = match (kind, arguments) {
            (Type::Result(kind), _) if is_write => {
                Val::Result(Ok(kind.ok().map(|_| Box::new(Val::U64(LOG_BYTES as u64)))))
            }
            (Type::List(_), [Val::U64(length)]) if function.ends_with("random-bytes") => {
                Val::List(vec![Val::U8(0); RANDOM_BYTES.min(*length) as usize])
            }
            (kind, _) => emptiest(&mut store, &kind)?,
        };
    }
    Ok(())
}

fn emptiest(store: &mut StoreContextMut<'_, Guest>, kind: &Type) -> Result<Val> {
    let unanswerable = || {
        format_err!(
            "{}",
            say!(
                "it called a WASI function that the sandbox does not have",
                "llamó a una función de WASI que el entorno aislado no tiene"
            )
        )
    };
    Ok(match kind {
        Type::Bool => Val::Bool(false),
        Type::U32 => Val::U32(0),
        Type::U64 => Val::U64(0),
        Type::String => Val::String(String::new()),
        Type::List(_) => Val::List(Vec::new()),
        Type::Option(_) => Val::Option(None),
        Type::Own(_) => Val::Resource(Resource::<()>::new_own(0).try_into_resource_any(store.as_context_mut())?),
        Type::Tuple(tuple) => Val::Tuple(tuple.types().map(|part| emptiest(store, &part)).collect::<Result<_>>()?),
        Type::Record(record) => {
            let fields = record.fields().map(|field| Ok((field.name.to_owned(), emptiest(store, &field.ty)?)));
            Val::Record(fields.collect::<Result<_>>()?)
        }
        Type::Enum(cases) => Val::Enum(cases.names().next().ok_or_else(unanswerable)?.to_owned()),
        Type::Variant(variant) => {
            let bare = variant.cases().find(|case| case.ty.is_none()).ok_or_else(unanswerable)?;
            Val::Variant(bare.name.to_owned(), None)
        }
        Type::Result(result) => {
            Val::Result(Err(result.err().map(|error| emptiest(store, &error).map(Box::new)).transpose()?))
        }
        _ => return Err(unanswerable()),
    })
}
