//! The processes, the compiler and the cache that a grader works with.

use std::sync::Arc;

use contain::{Job, MachineFault, Pool, Protections, Runner};
use cxx::sanitizer::Detail;
use cxx::{Builder, Compiler, Manner};
use support::cache::Cache;
use support::{Problem, Result};

use crate::memory::{self, Memory};
use crate::{Lab, Purpose, Settings};

#[derive(Debug)]
pub(crate) struct Workshop {
    pub settings: Settings,
    pub builder: Builder,
    pub protections: Protections,
}

impl Workshop {
    pub(crate) fn open(lab: &Lab, settings: Settings) -> Result<Self> {
        let (mut compiler, cache) = (lab.compiler()?, Cache::open()?);
        lab.tools().transpose()?;
        let Settings { exe, jobs, purpose, .. } = &settings;
        // What is not hosted loads the runtime for itself.
        let preloaded = compiler.active_sanitizers().filter(|_| lab.format.product().is_hosted);
        let environment = preloaded.map(|it| it.environment(Detail::Quick, None));
        let mut pool = Pool::start(exe, *jobs, environment.unwrap_or_default())?;
        if compiler.active_sanitizers().is_some() && pool.protections().is_err() {
            let problem = Problem::machine("their runtime does not start")
                .help("it reserves much address space, so it needs `ulimit -v unlimited`");
            compiler.sanitizers = Some(Err(problem));
            pool = Pool::start(exe, *jobs, Vec::new())?;
        }
        let manner = Manner {
            confirms_errors: *purpose != Purpose::Survey,
            is_for_debugging: *purpose == Purpose::Practice,
        };
        let protections = pool.protections()?;
        let runner = runner(pool, &settings, &compiler, &cache)?;
        let builder = Builder::new(lab.beside_submissions(), compiler, manner, cache, runner);
        Ok(Self { settings, builder, protections })
    }

    /// A runner whose sanitizers record whole stacks, if the lab has any. So will those of a
    /// process that `launch` starts anew.
    pub(crate) fn in_full_detail(
        &self,
        launch: &mut Job,
    ) -> Result<Option<Arc<dyn Runner>>, MachineFault> {
        let Some(sanitizers) = self.builder.compiler().active_sanitizers() else { return Ok(None) };
        let environment = sanitizers.environment(Detail::Full, None);
        launch.env.extend_from_slice(&environment);
        let pool = Pool::start(&self.settings.exe, 1, environment)?;
        Ok(Some(runner(pool, &self.settings, self.builder.compiler(), self.builder.cache())?))
    }
}

fn runner(
    pool: Pool,
    settings: &Settings,
    compiler: &Compiler,
    cache: &Cache,
) -> Result<Arc<dyn Runner>> {
    let Purpose::Proof(recall) = settings.purpose else { return Ok(Arc::new(pool)) };
    let surroundings = memory::surroundings(compiler, &settings.exe, pool.protections()?);
    Ok(Arc::new(Memory { runner: Arc::new(pool), cache: cache.clone(), surroundings, recall }))
}

impl Drop for Workshop {
    /// Last, since in an old machine image even what is needed has long been unused.
    fn drop(&mut self) {
        self.builder.cache().prune();
    }
}
