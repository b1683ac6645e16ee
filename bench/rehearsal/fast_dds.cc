// Topics of ready-encoded bytes on Fast DDS, for ros_peer.py. Discovery and transports are left at
// their defaults, as ROS 2 leaves them.

#include <cstring>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReader.hpp>
#include <fastdds/dds/subscriber/SampleInfo.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <string>

namespace {

namespace fast = eprosima::fastdds::dds;
namespace rtps = eprosima::fastrtps::rtps;

class Bytes final : public fast::TopicDataType {
 public:
  explicit Bytes(const char* name) {
    setName(name);
    m_typeSize = 64;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }

  bool serialize(void* data, rtps::SerializedPayload_t* payload) override {
    payload->length = Of(data).copy(reinterpret_cast<char*>(payload->data), payload->max_size);
    return payload->length == Of(data).size();
  }
  bool deserialize(rtps::SerializedPayload_t* payload, void* data) override {
    Of(data).assign(reinterpret_cast<const char*>(payload->data), payload->length);
    return true;
  }
  std::function<uint32_t()> getSerializedSizeProvider(void* data) override {
    return [data] { return Of(data).size(); };
  }
  void* createData() override { return new std::string; }
  void deleteData(void* data) override { delete &Of(data); }
  bool getKey(void* /*data*/, rtps::InstanceHandle_t* /*handle*/, bool /*md5*/) override {
    return false;
  }

 private:
  static std::string& Of(void* data) { return *static_cast<std::string*>(data); }
};

fast::Topic* TopicOf(fast::DomainParticipant& participant, const char* name, const char* type) {
  if (participant.find_type(type).empty())
    participant.register_type(fast::TypeSupport(new Bytes(type)));
  return participant.create_topic(name, type, fast::TOPIC_QOS_DEFAULT);
}

template <typename Qos>
Qos QosOf(bool reliable, int history) {
  Qos qos;
  qos.reliability().kind =
      reliable ? fast::RELIABLE_RELIABILITY_QOS : fast::BEST_EFFORT_RELIABILITY_QOS;
  qos.history().depth = history;
  qos.endpoint().history_memory_policy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  qos.data_sharing().off();
  return qos;
}

}  // namespace

extern "C" {

fast::DomainParticipant* Join() {
  return fast::DomainParticipantFactory::get_instance()->create_participant(
      0, fast::PARTICIPANT_QOS_DEFAULT);
}

void Leave(fast::DomainParticipant* participant) {
  participant->delete_contained_entities();
  fast::DomainParticipantFactory::get_instance()->delete_participant(participant);
}

// Transient-local, which is what the RealSense driver's SYSTEM_DEFAULT comes to here.
fast::DataWriter* Advertise(fast::DomainParticipant* participant, const char* name,
                            const char* type, bool reliable) {
  return participant->create_publisher(fast::PUBLISHER_QOS_DEFAULT)
      ->create_datawriter(TopicOf(*participant, name, type),
                          QosOf<fast::DataWriterQos>(reliable, 1));
}

fast::DataReader* Subscribe(fast::DomainParticipant* participant, const char* name,
                            const char* type) {
  return participant->create_subscriber(fast::SUBSCRIBER_QOS_DEFAULT)
      ->create_datareader(TopicOf(*participant, name, type),
                          QosOf<fast::DataReaderQos>(/*reliable=*/true, 100));
}

int Listeners(fast::DataWriter* writer) {
  fast::PublicationMatchedStatus status;
  writer->get_publication_matched_status(status);
  return status.current_count;
}

bool Write(fast::DataWriter* writer, const char* bytes, size_t size) {
  std::string sample(bytes, size);
  return writer->write(&sample);
}

// The oldest sample's size, or 0.
size_t Take(fast::DataReader* reader, char* bytes, size_t room) {
  std::string sample;
  fast::SampleInfo info;
  while (reader->take_next_sample(&sample, &info) == ReturnCode_t::RETCODE_OK) {
    if (info.valid_data) return sample.copy(bytes, room);
  }
  return 0;
}

}  // extern "C"
