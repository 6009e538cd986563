//! Builds a layout in the real LLJIT, and calls each reference.

use engines::Error;
use support::{Context, Result};

use super::layout::{Layout, Reached, Reference};
use crate::toy;

#[derive(Debug)]
pub(crate) struct Observed {
    pub reached: Reached,
    /// The modules that the lookup compiled.
    pub compiled: Vec<String>,
}

/// What became of each of the layout's references.
pub(crate) fn observe(layout: &Layout) -> Result<Vec<Observed>> {
    let (mut jit, compiled) = toy::lljit()?;
    let mut dylibs = vec![jit.main()];
    for dylib in &layout.dylibs[1..] {
        dylibs.push(jit.create_dylib(dylib.name).or_machine("create a JITDylib")?);
    }
    for (id, &dylib) in dylibs.iter().enumerate() {
        let others: Vec<_> = layout.link_order(id)[1..].iter().map(|&next| dylibs[next]).collect();
        jit.set_link_order(dylib, &others);
        for function in layout.functions(id) {
            let module = toy::runnable(&layout.module_name(id, function), &[function])?;
            jit.add(dylib, module).or_machine("add the drill's module")?;
        }
    }
    let call = |&Reference { dylib, caller, .. }| {
        let reached = match jit.lookup(dylibs[dylib], caller).and_then(|found| found.call(&[])) {
            Err(Error::NotFound(_)) => None,
            returned => Some(returned.or_machine("run the drill's program")?),
        };
        Ok(Observed { reached, compiled: compiled.try_iter().map(|unit| unit.module).collect() })
    };
    layout.references.iter().map(call).collect()
}
