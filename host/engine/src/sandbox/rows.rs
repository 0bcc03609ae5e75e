//! Copying a batch's tables into a pack.
//!
//! Wasmtime finds the guest's memory anew for each field of each record in a list, which took a fifth of a whole
//! scan. A [`Row`] is the same record to the guest, and a list of them is written in one pass.

use std::mem::MaybeUninit;

use wasmtime::Result;
use wasmtime::component::__internal::{CanonicalAbiInfo, InstanceType, InterfaceType, LowerContext};
use wasmtime::component::{ComponentType, Lower};

use super::wit;

/// The WIT world's `batch`. Wasmtime checks it against each pack's own type before each call.
#[derive(Clone, Copy, ComponentType, Lower)]
#[component(record)]
pub(crate) struct Batch<'a> {
    pub(crate) kind: &'a str,
    pub(crate) server: u32,
    pub(crate) text: &'a [u8],
    pub(crate) labels: &'a [&'a str],
    pub(crate) subjects: &'a [Row<wit::Subject>],
    pub(crate) fields: &'a [Row<wit::Field>],
    pub(crate) sentences: &'a [Row<wit::Range>],
    pub(crate) hits: &'a [Row<wit::Hit>],
    pub(crate) params: &'a [Row<wit::Param>],
}

#[derive(Clone, Copy)]
pub(crate) struct Row<T>(pub(crate) T);

/// A record as the canonical ABI lays it out: fields in order, each at its own alignment, in little-endian words.
pub(crate) trait Layout: Lower {
    fn words(&self) -> impl AsRef<[u32]>;
}

impl Layout for wit::Range {
    fn words(&self) -> impl AsRef<[u32]> {
        [self.start, self.end]
    }
}

impl Layout for wit::Subject {
    fn words(&self) -> impl AsRef<[u32]> {
        let Self { id, name, fields, hits, params, has_facts } = *self;
        let facts = u32::from(has_facts);
        [id, name.start, name.end, fields.start, fields.end, hits.start, hits.end, params.start, params.end, facts]
    }
}

impl Layout for wit::Hit {
    fn words(&self) -> impl AsRef<[u32]> {
        [self.pattern, self.span.start, self.span.end]
    }
}

impl Layout for wit::Field {
    fn words(&self) -> impl AsRef<[u32]> {
        let labels = u32::from_le_bytes([self.role, self.disguise, 0, 0]);
        [self.span.start, self.span.end, self.sentences.start, self.sentences.end, self.param, labels]
    }
}

impl Layout for wit::Param {
    fn words(&self) -> impl AsRef<[u32]> {
        [self.name, self.description, self.parent, self.traits.as_array()[0]]
    }
}

#[allow(unsafe_code)]
// SAFETY: the size, alignment, flat form and type check are all those of `T`, whose own are generated.
unsafe impl<T: Layout> ComponentType for Row<T> {
    type Lower = T::Lower;

    const ABI: CanonicalAbiInfo = T::ABI;

    fn typecheck(ty: &InterfaceType, types: &InstanceType<'_>) -> Result<()> {
        T::typecheck(ty, types)
    }
}

#[allow(unsafe_code)]
// SAFETY: one value is lowered by `T`. A list is written through a checked slice of the guest's memory, so a
// wrong `Layout` could garble what a pack reads, and could touch nothing of the host's.
unsafe impl<T: Layout> Lower for Row<T> {
    fn linear_lower_to_flat<U>(
        &self,
        cx: &mut LowerContext<'_, U>,
        ty: InterfaceType,
        dst: &mut MaybeUninit<Self::Lower>,
    ) -> Result<()> {
        self.0.linear_lower_to_flat(cx, ty, dst)
    }

    fn linear_lower_to_memory<U>(&self, cx: &mut LowerContext<'_, U>, ty: InterfaceType, offset: usize) -> Result<()> {
        self.0.linear_lower_to_memory(cx, ty, offset)
    }

    fn linear_store_list_to_memory<U>(
        cx: &mut LowerContext<'_, U>,
        _: InterfaceType,
        offset: usize,
        rows: &[Self],
    ) -> Result<()> {
        // Wasmtime has checked that the list's allocation is inside the memory.
        let memory = &mut cx.as_slice_mut()[offset..][..rows.len() * T::SIZE32];
        for (bytes, row) in memory.chunks_exact_mut(T::SIZE32).zip(rows) {
            for (bytes, word) in bytes.as_chunks_mut().0.iter_mut().zip(row.0.words().as_ref()) {
                *bytes = word.to_le_bytes();
            }
        }
        Ok(())
    }
}
