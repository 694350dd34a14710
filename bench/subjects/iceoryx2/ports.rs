//! iceoryx2's ports as C calls, for `../iceoryx2.c`, which writes and checks the messages.
//!
//! As in iceoryx2's own benchmarks, a sender loans its next message as soon as it has sent one, and
//! a receiver polls without a pause. Any error panics, and so ends the run with its text.

use iceoryx2::active_request::ActiveRequest;
use iceoryx2::pending_response::PendingResponse;
use iceoryx2::port::{
    client, listener::Listener, notifier::Notifier, publisher, server, subscriber,
};
use iceoryx2::prelude::*;
use iceoryx2::request_mut_uninit::RequestMutUninit;
use iceoryx2::response::Response;
use iceoryx2::response_mut_uninit::ResponseMutUninit;
use iceoryx2::sample::Sample;
use iceoryx2::sample_mut_uninit::SampleMutUninit;
use iceoryx2::service::builder::Builder;
use iceoryx2::service::port_factory::{event, publish_subscribe, request_response};
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::MaybeUninit;

type Ipc = ipc::Service;
type Pose = [u64; 10];

/// `struct iceoryx2_settings`
#[repr(C)]
pub struct Settings {
    name: *const c_char,
    size: usize,
    depth: usize,
    readers: usize,
    lossless: bool,
    sleeps: bool,
    fail: extern "C" fn(*const c_char),
}

/// `struct iceoryx2_port`
#[repr(C)]
pub struct Calls {
    port: *mut c_void,
    loan: unsafe extern "C" fn(*mut c_void) -> *mut c_void,
    send: unsafe extern "C" fn(*mut c_void),
    take: unsafe extern "C" fn(*mut c_void) -> *const c_void,
    release: unsafe extern "C" fn(*mut c_void),
}

/// Has one loan and one hold at a time.
trait Port: Sized {
    fn loan(&mut self) -> *mut c_void {
        unreachable!()
    }
    fn send(&mut self) {
        unreachable!()
    }
    fn take(&mut self) -> *const c_void {
        unreachable!()
    }
    fn release(&mut self) {
        unreachable!()
    }

    fn into_calls(self) -> Calls {
        unsafe extern "C" fn loan<P: Port>(port: *mut c_void) -> *mut c_void {
            unsafe { &mut *port.cast::<P>() }.loan()
        }
        unsafe extern "C" fn send<P: Port>(port: *mut c_void) {
            unsafe { &mut *port.cast::<P>() }.send()
        }
        unsafe extern "C" fn take<P: Port>(port: *mut c_void) -> *const c_void {
            unsafe { &mut *port.cast::<P>() }.take()
        }
        unsafe extern "C" fn release<P: Port>(port: *mut c_void) {
            unsafe { &mut *port.cast::<P>() }.release()
        }
        Calls {
            port: Box::into_raw(Box::new(self)).cast(),
            loan: loan::<Self>,
            send: send::<Self>,
            take: take::<Self>,
            release: release::<Self>,
        }
    }
}

thread_local! {
    // With the defaults, and not the machine's configuration file.
    static NODE: Node<Ipc> = NodeBuilder::new()
        .config(&Config::default())
        .signal_handling_mode(SignalHandlingMode::Disabled)
        .create()
        .unwrap();
}

impl Settings {
    fn service(&self, suffix: &str) -> Builder<Ipc> {
        let fail = self.fail;
        std::panic::set_hook(Box::new(move |panic| {
            fail(CString::new(panic.to_string()).unwrap_or_default().as_ptr())
        }));
        set_log_level(LogLevel::Error);
        let name = unsafe { CStr::from_ptr(self.name) }.to_string_lossy() + suffix;
        NODE.with(|node| node.service_builder(&ServiceName::new(&name).unwrap()))
    }

    fn stream(&self) -> publish_subscribe::PortFactory<Ipc, [u8], ()> {
        self.service("")
            .publish_subscribe::<[u8]>()
            .payload_alignment(Alignment::new(align_of::<Pose>()).unwrap())
            .max_nodes(1 + self.readers)
            .max_publishers(1)
            .max_subscribers(self.readers)
            .history_size(0)
            .subscriber_max_buffer_size(self.depth)
            .subscriber_max_borrowed_samples(1)
            .enable_safe_overflow(!self.lossless)
            .open_or_create()
            .unwrap()
    }

    fn calls(&self) -> request_response::PortFactory<Ipc, Pose, (), Pose, ()> {
        self.service("")
            .request_response::<Pose, Pose>()
            .max_servers(1)
            .max_clients(1)
            .max_response_buffer_size(1)
            .open_or_create()
            .unwrap()
    }

    fn events(&self, suffix: &str) -> Option<event::PortFactory<Ipc>> {
        self.sleeps.then(|| {
            self.service(suffix)
                .event()
                .max_nodes(1 + self.readers)
                .max_notifiers(1)
                .max_listeners(self.readers)
                .event_id_max_value(0)
                .open_or_create()
                .unwrap()
        })
    }

    fn bell(&self, suffix: &str) -> Bell {
        Bell(self.events(suffix).map(|events| events.notifier_builder().create().unwrap()))
    }

    fn ear(&self, suffix: &str) -> Ear {
        Ear(self.events(suffix).map(|events| events.listener_builder().create().unwrap()))
    }
}

/// The two ends of the event that wakes a sleeping receiver. A spinning one has neither.
struct Bell(Option<Notifier<Ipc>>);
struct Ear(Option<Listener<Ipc>>);

impl Bell {
    fn ring(&self) {
        if let Some(notifier) = &self.0 {
            notifier.notify().unwrap();
        }
    }
}

impl Ear {
    fn wait_for<T>(&self, receive: impl Fn() -> Option<T>) -> T {
        loop {
            if let Some(message) = receive() {
                return message;
            }
            if let Some(listener) = &self.0 {
                // Ctrl-Z interrupts it.
                match listener.blocking_wait(|_| {}) {
                    Ok(_) | Err(iceoryx2::port::listener::ListenerWaitError::InterruptSignal) => {}
                    Err(error) => panic!("{error}"),
                }
            }
        }
    }
}

struct Publisher {
    port: publisher::Publisher<Ipc, [u8], ()>,
    size: usize,
    next: Option<SampleMutUninit<Ipc, [MaybeUninit<u8>], ()>>,
    bell: Bell,
}

impl Port for Publisher {
    fn loan(&mut self) -> *mut c_void {
        let loan = || self.port.loan_slice_uninit(self.size).unwrap();
        self.next.get_or_insert_with(loan).payload_mut().as_mut_ptr().cast()
    }
    fn send(&mut self) {
        unsafe { self.next.take().unwrap().assume_init() }.send().unwrap();
        self.bell.ring();
        self.loan();
    }
}

struct Subscriber {
    port: subscriber::Subscriber<Ipc, [u8], ()>,
    held: Option<Sample<Ipc, [u8], ()>>,
    ear: Ear,
}

impl Port for Subscriber {
    fn take(&mut self) -> *const c_void {
        let sample = self.ear.wait_for(|| self.port.receive().unwrap());
        self.held.insert(sample).payload().as_ptr().cast()
    }
    fn release(&mut self) {
        self.held = None;
    }
}

struct Client {
    port: client::Client<Ipc, Pose, (), Pose, ()>,
    next: Option<RequestMutUninit<Ipc, MaybeUninit<Pose>, (), Pose, ()>>,
    pending: Option<PendingResponse<Ipc, Pose, (), Pose, ()>>,
    held: Option<Response<Ipc, Pose, ()>>,
    bell: Bell,
    ear: Ear,
}

impl Port for Client {
    fn loan(&mut self) -> *mut c_void {
        let loan = || self.port.loan_uninit().unwrap();
        self.next.get_or_insert_with(loan).payload_mut().as_mut_ptr().cast()
    }
    fn send(&mut self) {
        let pending = unsafe { self.next.take().unwrap().assume_init() }.send().unwrap();
        self.bell.ring();
        self.pending = Some(pending);
        self.loan();
    }
    fn take(&mut self) -> *const c_void {
        let pending = self.pending.as_ref().unwrap();
        let response = self.ear.wait_for(|| pending.receive().unwrap());
        self.held.insert(response).payload().as_ptr().cast()
    }
    fn release(&mut self) {
        self.held = None;
    }
}

struct Server {
    port: server::Server<Ipc, Pose, (), Pose, ()>,
    request: Option<ActiveRequest<Ipc, Pose, (), Pose, ()>>,
    response: Option<ResponseMutUninit<Ipc, MaybeUninit<Pose>, ()>>,
    bell: Bell,
    ear: Ear,
}

impl Port for Server {
    fn take(&mut self) -> *const c_void {
        let request = self.ear.wait_for(|| self.port.receive().unwrap());
        self.request.insert(request).payload().as_ptr().cast()
    }
    fn loan(&mut self) -> *mut c_void {
        let response = self.request.as_ref().unwrap().loan_uninit().unwrap();
        self.response.insert(response).payload_mut().as_mut_ptr().cast()
    }
    fn send(&mut self) {
        unsafe { self.response.take().unwrap().assume_init() }.send().unwrap();
        self.bell.ring();
    }
    fn release(&mut self) {
        self.request = None;
    }
}

const TO_READERS: &str = "/sent";
const TO_CLIENT: &str = "/answered";

#[unsafe(no_mangle)]
pub extern "C" fn open_publisher(settings: &Settings) -> Calls {
    let port = (settings.stream().publisher_builder())
        .initial_max_slice_len(settings.size)
        .max_loaned_samples(1)
        .backpressure_strategy(BackpressureStrategy::RetryUntilDelivered)
        .create()
        .unwrap();
    Publisher { port, size: settings.size, next: None, bell: settings.bell(TO_READERS) }
        .into_calls()
}

#[unsafe(no_mangle)]
pub extern "C" fn open_subscriber(settings: &Settings) -> Calls {
    let port = settings.stream().subscriber_builder().create().unwrap();
    Subscriber { port, held: None, ear: settings.ear(TO_READERS) }.into_calls()
}

#[unsafe(no_mangle)]
pub extern "C" fn open_client(settings: &Settings) -> Calls {
    let port = settings.calls().client_builder().create().unwrap();
    let (bell, ear) = (settings.bell(TO_READERS), settings.ear(TO_CLIENT));
    Client { port, next: None, pending: None, held: None, bell, ear }.into_calls()
}

#[unsafe(no_mangle)]
pub extern "C" fn open_server(settings: &Settings) -> Calls {
    let port = settings.calls().server_builder().create().unwrap();
    assert_eq!(settings.size, size_of::<Pose>());
    let (bell, ear) = (settings.bell(TO_CLIENT), settings.ear(TO_READERS));
    Server { port, request: None, response: None, bell, ear }.into_calls()
}
